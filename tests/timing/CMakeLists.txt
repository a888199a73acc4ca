find_package(nlohmann_json REQUIRED)

belay_test(timing LIBRARIES test_device nlohmann_json::nlohmann_json NEEDS belay)
