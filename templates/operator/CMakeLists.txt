cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "dav-2201 for Atlas A2 and A3, dav-3510 for Ascend 950")
find_package(ASC REQUIRED)
project(op_name LANGUAGES ASC CXX)

set(sources op_host/op_name.cpp op_kernel/op_name.cpp tests/test_op_name.cpp)
set_source_files_properties(${sources} PROPERTIES LANGUAGE ASC)
add_executable(test_op_name ${sources})

enable_testing()
add_test(NAME op_name COMMAND test_op_name)
