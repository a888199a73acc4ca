find_package(Boost REQUIRED GLOBAL COMPONENTS context)

belay_layer(machine USES os numeric chip LIBRARIES Boost::context)
