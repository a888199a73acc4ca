belay_layer(runtime USES os numeric chip machine api check timing trace report LIBRARIES nlohmann_json::nlohmann_json)
target_compile_definitions(belay_runtime PRIVATE BELAY_CANN_VERSION="${cann_version}")
