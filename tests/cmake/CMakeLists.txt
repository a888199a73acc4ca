belay_test(cmake NEEDS belay)
target_compile_definitions(test_cmake PRIVATE BELAY_BUILD_DIR="${PROJECT_BINARY_DIR}")
# An instrumented library names its sources, so it is no use as a package.
if(BELAY_SANITIZER)
    set_property(TEST cmake APPEND PROPERTY ENVIRONMENT "GTEST_FILTER=-Package.*")
endif()

if(CMAKE_CROSSCOMPILING_EMULATOR)
    add_test(NAME emulated_examples COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/emulated_examples.sh ${PROJECT_SOURCE_DIR}
        $<TARGET_FILE:belay> ${CMAKE_CXX_COMPILER} ${CMAKE_SYSROOT} ${CMAKE_CROSSCOMPILING_EMULATOR})
endif()
