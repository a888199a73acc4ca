cmake_minimum_required(VERSION 3.25)
project(Belay VERSION 0.1.0 DESCRIPTION "A C++ toolchain and virtual NPU for Huawei Ascend" LANGUAGES CXX)
# That of the vendor's release which Belay follows.
set(cann_version 9.1.0)

option(BELAY_TESTS "Define the test targets" OFF)
option(BELAY_BENCHMARKS "Define the benchmark targets" OFF)
option(BELAY_FOR_CLANG_TIDY "Leave out the options that only g++ knows" OFF)
option(BELAY_UNITY "Compile each folder as one file, which suits a clean build" ON)
option(BELAY_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# The build tree has the shape of an installation, so `belay` finds its files the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

find_program(BELAY_CCACHE ccache)
if(BELAY_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER AND NOT DEFINED ENV{CI})
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${BELAY_CCACHE})
endif()

# Assertions stay on in every build, and name their files from the top of the tree.
add_compile_options(-Wall -Wextra $<$<BOOL:${BELAY_WERROR}>:-Werror> -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
# There g++ fuses a product with a sum unasked, and char is unsigned. Results must not depend on the host.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    add_compile_options(-ffp-contract=off -fsigned-char -Wno-psabi)
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

include(cmake/project/Sanitizers.cmake)
include(cmake/project/Unity.cmake)
include(cmake/project/Layers.cmake)
include(cmake/project/Kernels.cmake)

# Each layer may include only the layers that it names, and those come before it.
foreach(folder os numeric chip machine isa api library check timing trace report runtime tiling framework embedding compiler
        bootstrap ops opdev cli)
    add_subdirectory(src/${folder})
endforeach()

include(cmake/project/Install.cmake)

if(BELAY_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(BELAY_BENCHMARKS)
    add_subdirectory(bench)
endif()

add_custom_target(lint COMMAND ${PROJECT_SOURCE_DIR}/scripts/lint ${PROJECT_BINARY_DIR} USES_TERMINAL)
