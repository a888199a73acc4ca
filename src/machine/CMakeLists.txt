find_package(Boost REQUIRED GLOBAL COMPONENTS context)

# The chip rounds after every operation, so the compiler may not fuse them.
belay_layer(machine USES os numeric chip OPTIONS -ffp-contract=off LIBRARIES Boost::context)
