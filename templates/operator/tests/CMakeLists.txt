set(sources ../op_host/op_name.cpp ../op_kernel/op_name.cpp test_op_name.cpp)
set_source_files_properties(${sources} PROPERTIES LANGUAGE ASC)
add_executable(test_op_name ${sources})
set_target_properties(test_op_name PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
