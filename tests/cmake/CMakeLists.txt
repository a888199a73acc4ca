belay_test(cmake NEEDS belay)
target_compile_definitions(test_cmake PRIVATE BELAY_BUILD_DIR="${PROJECT_BINARY_DIR}")

if(CMAKE_CROSSCOMPILING_EMULATOR)
    add_test(NAME emulated_examples COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/emulated_examples.sh ${PROJECT_SOURCE_DIR}
        $<TARGET_FILE:belay> ${CMAKE_CXX_COMPILER} ${CMAKE_SYSROOT} ${CMAKE_CROSSCOMPILING_EMULATOR})
endif()
