add_executable(belay_bootstrap main.cpp ../cli/target.cpp)
target_link_libraries(belay_bootstrap PRIVATE belay_compiler belay_chip)
# One folder below the build tree, like the command, so that it finds the headers.
set_target_properties(belay_bootstrap PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
