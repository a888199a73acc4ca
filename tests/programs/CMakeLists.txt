find_package(nlohmann_json REQUIRED)

belay_test(programs LIBRARIES nlohmann_json::nlohmann_json NEEDS belay)
