belay_test(cmake NEEDS belay)
target_compile_definitions(test_cmake PRIVATE BELAY_BUILD_DIR="${PROJECT_BINARY_DIR}")
