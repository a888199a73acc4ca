find_package(nlohmann_json REQUIRED)

belay_test(trace LIBRARIES nlohmann_json::nlohmann_json NEEDS belay)
