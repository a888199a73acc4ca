# Builds an installer for the operator, and a program that calls it. It is for Belay and for the vendor's toolkit.
cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "dav-2201 for Atlas A2 and A3, dav-3510 for Ascend 950")
set(ASCEND_COMPUTE_UNIT "ascend910b;ascend910_93;ascend950" CACHE STRING "The chips of the package")
find_package(ASC REQUIRED)
project(op_name LANGUAGES ASC CXX)

npu_op_package(customize TYPE RUN CONFIG INSTALL_PATH ${CMAKE_BINARY_DIR})
set(host_sources ${PROJECT_SOURCE_DIR}/op_host/op_name.cpp)
npu_op_code_gen(SRC ${host_sources} PACKAGE customize OUT_DIR ${ASCEND_AUTOGEN_PATH})
file(GLOB calls ${ASCEND_AUTOGEN_PATH}/aclnn_*.cpp)
npu_op_library(cust_opapi ACLNN ${calls})
npu_op_library(cust_optiling TILING ${host_sources})
npu_op_kernel_sources(ascendc_kernels OP_TYPE OpName KERNEL_FILE op_name.cpp)
npu_op_kernel_library(ascendc_kernels SRC_BASE ${PROJECT_SOURCE_DIR}/op_kernel TILING_LIBRARY cust_optiling)
npu_op_package_add(customize LIBRARY cust_opapi cust_optiling ascendc_kernels)

add_executable(call_op_name examples/call_op_name.cpp)
target_include_directories(call_op_name PRIVATE ${ASCEND_AUTOGEN_PATH} $ENV{ASCEND_HOME_PATH}/include)
target_link_directories(call_op_name PRIVATE $ENV{ASCEND_HOME_PATH}/lib64)
target_link_libraries(call_op_name PRIVATE cust_opapi ascendcl nnopbase)

# The test needs no installing, and only Belay has its belay::Operator.
if(CMAKE_ASC_COMPILER_ID STREQUAL Belay)
    add_subdirectory(tests)
    enable_testing()
    add_test(NAME op_name COMMAND test_op_name)
endif()
