# The compiler is the one installed beside this file, so there is nothing to probe.
get_filename_component(_asc_libraries "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
if(NOT CMAKE_ASC_COMPILER)
    set(CMAKE_ASC_COMPILER "${_asc_libraries}/belay/ascend/bin/bisheng")
endif()
find_program(_asc_compiler NAMES "${CMAKE_ASC_COMPILER}")
if(NOT _asc_compiler)
    message(FATAL_ERROR "CMAKE_ASC_COMPILER is ${CMAKE_ASC_COMPILER}, which is not a program")
endif()
set(CMAKE_ASC_COMPILER "${_asc_compiler}")
unset(_asc_compiler CACHE)
set(CMAKE_ASC_COMPILER "${CMAKE_ASC_COMPILER}" CACHE FILEPATH "ASC compiler")
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)

# A project without C or CXX has not looked for these.
find_program(CMAKE_AR ar)
find_program(CMAKE_RANLIB ranlib)
find_program(CMAKE_STRIP strip)
mark_as_advanced(CMAKE_ASC_COMPILER CMAKE_AR CMAKE_RANLIB CMAKE_STRIP)

if(NOT CMAKE_ASC_SOURCE_FILE_EXTENSIONS)
    set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
endif()
configure_file("${CMAKE_CURRENT_LIST_DIR}/CMakeASCCompiler.cmake.in" "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" @ONLY)
