find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# Tests spend their time in the library, so they are built for compile speed.
set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(test_main OBJECT EXCLUDE_FROM_ALL support/main.cpp)
target_include_directories(test_main PUBLIC . ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(test_main PUBLIC GTest::gtest fmt::fmt rapidcheck)
target_compile_definitions(test_main PUBLIC
    BELAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}" BELAY_COMMAND="${PROJECT_BINARY_DIR}/bin/belay")
target_precompile_headers(test_main PRIVATE <gtest/gtest.h> <fmt/core.h> <algorithm> <cmath> <functional> <random>)

add_library(test_device STATIC EXCLUDE_FROM_ALL support/device.cpp support/region_audit.cpp)
target_include_directories(test_device PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_compile_options(test_device PRIVATE -O3)
target_link_libraries(test_device PUBLIC belay_shared GTest::gtest fmt::fmt)

add_custom_target(tests)

# belay_test(<name> [LIBRARIES <library>...] [NEEDS <target>...])
# Makes the GoogleTest program test_<name> from the .cpp files in the current folder.
function(belay_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "LIBRARIES;NEEDS")
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_executable(test_${name} EXCLUDE_FROM_ALL ${sources})
    belay_compile_folders_together(test_${name})
    target_link_libraries(test_${name} PRIVATE test_main ${test_LIBRARIES})
    target_precompile_headers(test_${name} REUSE_FROM test_main)
    # A precompiled header serves only code built with the same flags.
    target_compile_options(test_${name} PRIVATE -fPIC)
    set_target_properties(test_${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    add_dependencies(tests test_${name})
    if(test_NEEDS)
        add_dependencies(test_${name} ${test_NEEDS})
    endif()
    add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1)
    # Property tests are seeded.
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

# tests/ mirrors src/; every folder with a CMakeLists.txt is one test program.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CMakeLists.txt)
list(FILTER suites EXCLUDE REGEX "^CMakeLists.txt$|/fixtures/")
foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
