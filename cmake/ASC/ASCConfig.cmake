# find_package(ASC): makes the ASC language and the vendor's library names available.
cmake_policy(VERSION 3.16...3.25)
# The folder may have been found through a link in ASCEND_HOME_PATH.
get_filename_component(_asc_modules "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_asc_home "${_asc_modules}/../../belay/ascend" ABSOLUTE)

if(NOT "${_asc_modules}" IN_LIST CMAKE_MODULE_PATH)
    list(APPEND CMAKE_MODULE_PATH "${_asc_modules}")
endif()
foreach(_asc_name ASCEND_HOME_PATH ASCEND_CANN_PACKAGE_PATH)
    if(NOT ${_asc_name})
        set(${_asc_name} "${_asc_home}")
    endif()
endforeach()

# Libraries are found by name and not as targets, so a project is free to have its own target called `platform`.
link_directories("${_asc_home}/lib64")

set_property(GLOBAL PROPERTY _asc_home "${_asc_home}")
set_property(GLOBAL PROPERTY _asc_modules "${_asc_modules}")
include("${_asc_modules}/KernelLibraries.cmake")
include("${_asc_modules}/OperatorPackages.cmake")

# Projects name these targets in the vendor's CPU mode.
if(CMAKE_ASC_RUN_MODE STREQUAL "cpu" OR RUN_MODE STREQUAL "cpu")
    include("${_asc_modules}/CpuTargets.cmake")
endif()
