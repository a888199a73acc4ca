# Libraries of kernels, as projects declare them that include ascendc.cmake.

# Makes a library whose kernels have the functions aclrtlaunch_<kernel>, with a header for each.
function(ascendc_library target type)
    if(NOT type MATCHES "^(STATIC|SHARED)$")
        message(FATAL_ERROR "ascendc_library(${target}): the type is ${type}, but must be STATIC or SHARED")
    endif()
    get_property(home GLOBAL PROPERTY _asc_home)
    set(headers "${CMAKE_BINARY_DIR}/include/${target}")
    file(MAKE_DIRECTORY "${headers}")
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ASC)
    add_library(${target}_device OBJECT ${ARGN})
    set_target_properties(${target}_device PROPERTIES POSITION_INDEPENDENT_CODE ON)
    # The vendor builds kernels as a project of their own, which add_compile_options does not reach.
    set_property(TARGET ${target}_device PROPERTY COMPILE_OPTIONS "")
    target_compile_options(${target}_device PRIVATE "--launch-stubs=${headers}")
    # The headers come from compiling the kernels, so whatever links the library must wait for that before it compiles.
    add_custom_target(${target}_headers)
    add_dependencies(${target}_headers ${target}_device)

    add_library(${target} ${type} $<TARGET_OBJECTS:${target}_device>)
    add_dependencies(${target} ${target}_headers)
    target_include_directories(${target} INTERFACE "${headers}" "${home}/include")
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE ASC
        ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
    # Projects call target_link_libraries with and without keywords, and CMake allows only one way for a target.
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${home}/lib64/libascendcl.so")
    include(GNUInstallDirs)
    install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR})
    install(DIRECTORY "${CMAKE_BINARY_DIR}/include/" DESTINATION include)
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

macro(_asc_find_kernels target)
    set(kernels ${target})
    if(TARGET ${target}_device)
        set(kernels ${target}_device)
    endif()
endmacro()

function(ascendc_compile_definitions target scope)
    _asc_find_kernels(${target})
    target_compile_definitions(${kernels} ${scope} ${ARGN})
endfunction()

function(ascendc_include_directories target scope)
    _asc_find_kernels(${target})
    target_include_directories(${kernels} ${scope} ${ARGN})
endfunction()

# One compile makes the code of both sides, so the flags for the host compiler go to it too.
function(ascendc_compile_options target scope)
    _asc_find_kernels(${target})
    set(options ${ARGN})
    list(REMOVE_ITEM options -forward-options-to-host-compiler)
    list(JOIN options " " options)
    target_compile_options(${kernels} ${scope} "SHELL:${options}")
endfunction()
