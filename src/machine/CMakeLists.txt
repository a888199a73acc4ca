find_package(Boost REQUIRED GLOBAL COMPONENTS context)

belay_layer(machine USES numeric chip LIBRARIES Boost::context)
# The chip rounds after every operation, so the compiler may not fuse them.
target_compile_options(belay_machine PRIVATE -ffp-contract=off)
