# Completes the build tree to the shape of an installation, and installs that. Every link is relative and nothing
# records the prefix, so an installation can be moved.
set(libraries ${PROJECT_BINARY_DIR}/lib)
set(ascend_home ${libraries}/belay/ascend)

file(GLOB_RECURSE packages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} cmake/ASC/* cmake/Belay/*)
foreach(file IN LISTS packages)
    configure_file(${file} ${libraries}/${file} COPYONLY)
endforeach()
file(GLOB_RECURSE templates CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} templates/*)
foreach(file IN LISTS templates)
    configure_file(${file} ${libraries}/belay/${file} COPYONLY)
endforeach()
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${libraries}/cmake/Belay/BelayConfigVersion.cmake COMPATIBILITY SameMinorVersion)
configure_file(${CMAKE_CURRENT_LIST_DIR}/belay.pc.in ${libraries}/pkgconfig/belay.pc @ONLY)

# ASCEND_HOME_PATH: Belay's files in the places, and under the names, that the vendor's toolkit has.
function(belay_link_in_ascend_home name target)
    cmake_path(GET name PARENT_PATH folder)
    file(MAKE_DIRECTORY ${ascend_home}/${folder})
    if(NOT IS_SYMLINK ${ascend_home}/${name})
        file(CREATE_LINK ${target} ${ascend_home}/${name} SYMBOLIC)
    endif()
endfunction()

belay_link_in_ascend_home(bin/belay ../../../../bin/belay)
foreach(name bisheng msopprof msprof)
    belay_link_in_ascend_home(bin/${name} belay)
endforeach()
belay_link_in_ascend_home(include ../../../include)
belay_link_in_ascend_home(lib lib64)
belay_link_in_ascend_home(lib64/cmake ../../../cmake)
belay_link_in_ascend_home(lib64/libbelay.so.0 ../../../libbelay.so.0)
belay_link_in_ascend_home(tikcpp/ascendc_kernel_cmake ../../../cmake/ASC)
foreach(folder ${CMAKE_SYSTEM_PROCESSOR}-linux compiler runtime)
    foreach(name bin include lib64 tikcpp)
        belay_link_in_ascend_home(${folder}/${name} ../${name})
    endforeach()
endforeach()
foreach(name belay
        acl_rt acl_rt_impl acl_rtc ascendcl ascendc_runtime runtime
        nnopbase opapi opapi_math opapi_nn
        graph graph_base platform register tiling_api
        ascend_dump ascendalog c_sec error_manager mmpa profapi unified_dlog
        cpudebug_acl_stub npu_drv runtime_camodel)
    belay_link_in_ascend_home(lib64/lib${name}.so libbelay.so.0)
endforeach()
# The vendor ships these two as archives. A linker script may stand in for one.
foreach(name ascendc_runtime tiling_api)
    file(CONFIGURE OUTPUT ${ascend_home}/lib64/lib${name}.a CONTENT "INPUT(libbelay.so)\n")
endforeach()
file(MAKE_DIRECTORY ${ascend_home}/opp)
configure_file(${CMAKE_CURRENT_LIST_DIR}/set_env.sh ${ascend_home}/set_env.sh COPYONLY)
file(CONFIGURE OUTPUT ${ascend_home}/bin/setenv.bash CONTENT "source \"$(dirname \"\${BASH_SOURCE[0]}\")/../set_env.sh\"\n" @ONLY)

# The tarball has libraries in lib/belay/bundled. $ORIGIN is lib64 for a program that loads libbelay.so from there.
set_target_properties(belay PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/belay/bundled")
set_target_properties(belay_shared PROPERTIES INSTALL_RPATH "$ORIGIN/belay/bundled;$ORIGIN/../../bundled")
set_target_properties(belay belay_shared PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)

set(CMAKE_INSTALL_MESSAGE NEVER)
install(TARGETS belay belay_shared RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION . PATTERN vector_rows.def EXCLUDE)
install(FILES src/isa/vector/rows.def DESTINATION include/belay/ascendc RENAME vector_rows.def)
install(DIRECTORY ${libraries}/belay ${libraries}/cmake ${libraries}/pkgconfig DESTINATION lib)
install(FILES README.md CONTRIBUTING.md DESTINATION share/doc/belay)
install(DIRECTORY docs examples DESTINATION share/doc/belay PATTERN __pycache__ EXCLUDE)

include(${CMAKE_CURRENT_LIST_DIR}/Package.cmake)
