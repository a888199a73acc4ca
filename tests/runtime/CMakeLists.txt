add_executable(exiting_program EXCLUDE_FROM_ALL fixtures/exiting_program.cpp)
target_include_directories(exiting_program PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(exiting_program PRIVATE belay_shared fmt::fmt)

belay_test(runtime LIBRARIES belay_shared NEEDS exiting_program)
set_source_files_properties(process_test.cpp PROPERTIES COMPILE_DEFINITIONS
    "EXITING_PROGRAM=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/exiting_program\";HOST_COMPILER=\"${CMAKE_CXX_COMPILER}\"")
