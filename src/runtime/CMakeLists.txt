belay_layer(runtime USES os numeric chip machine api check timing trace report LIBRARIES nlohmann_json::nlohmann_json)
