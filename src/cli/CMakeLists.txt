find_package(CLI11 REQUIRED)

belay_layer(cli COLD STANDALONE USES compiler os chip LIBRARIES CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(belay_cli PRIVATE BELAY_VERSION="${PROJECT_VERSION}")
# CLI11 is slow to optimise and parses only a few words.
set_source_files_properties(request.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

# The command does not load libbelay.so, so that it starts at once; the programs that it builds do.
add_executable(belay)
target_link_libraries(belay PRIVATE belay_cli belay_compiler belay_os belay_chip)
add_dependencies(belay belay_shared)
