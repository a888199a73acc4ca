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

function(ascendc_compile_definitions target scope)
    target_compile_definitions(${target} ${scope} ${ARGN})
endfunction()

# Makes <target>.o, a binary for aclrtBinaryLoadFromFile.
function(ascendc_fatbin_library target)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ASC)
    add_library(${target} MODULE ${ARGN})
    set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX .o)
    target_compile_options(${target} PRIVATE --aicore-only)
    target_link_options(${target} PRIVATE --aicore-only)
    get_property(installs GLOBAL PROPERTY _asc_installs_binaries)
    if(installs)
        install(TARGETS ${target} LIBRARY DESTINATION fatbin/${target})
    endif()
endfunction()

# Projects name these targets in the vendor's CPU mode.
if(CMAKE_ASC_RUN_MODE STREQUAL "cpu" OR RUN_MODE STREQUAL "cpu")
    execute_process(COMMAND "${_asc_home}/bin/belay" chips OUTPUT_VARIABLE _asc_chips)
    string(REGEX MATCHALL "Ascend[^ ]+" _asc_socs "${_asc_chips}")
    string(TOLOWER "${_asc_socs}" _asc_lower_case_socs)
    foreach(_asc_name IN LISTS _asc_socs _asc_lower_case_socs)
        if(NOT TARGET tikicpulib::${_asc_name})
            add_library(tikicpulib::${_asc_name} INTERFACE IMPORTED)
            set_target_properties(tikicpulib::${_asc_name} PROPERTIES INTERFACE_LINK_LIBRARIES ascendcl)
        endif()
    endforeach()
endif()
