belay_layer(framework USES os numeric chip machine check report runtime LIBRARIES nlohmann_json::nlohmann_json)
