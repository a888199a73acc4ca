# Completes the build tree to the shape of an installation, and installs that. Every link is relative and nothing
# records the prefix, so an installation can be moved.
set(libraries ${PROJECT_BINARY_DIR}/lib)
set(ascend_home ${libraries}/belay/ascend)

file(GLOB_RECURSE packages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} cmake/ASC/* cmake/Belay/* cmake/tikicpulib/*)
foreach(file IN LISTS packages)
    configure_file(${file} ${libraries}/${file} COPYONLY)
endforeach()
file(GLOB_RECURSE templates CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} templates/*)
foreach(file IN LISTS templates)
    configure_file(${file} ${libraries}/belay/${file} COPYONLY)
endforeach()
include(${CMAKE_CURRENT_LIST_DIR}/Python.cmake)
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
foreach(name bisheng ccec msopprof msprof op_build opc atc msopgen npu-smi)
    belay_link_in_ascend_home(bin/${name} belay)
endforeach()
belay_link_in_ascend_home(include ../../../include)
belay_link_in_ascend_home(lib lib64)
belay_link_in_ascend_home(devlib lib64)
belay_link_in_ascend_home(pkg_inc include)
belay_link_in_ascend_home(toolkit/tools ../tools)
belay_link_in_ascend_home(python/site-packages/bin ../../bin)
belay_link_in_ascend_home(tools/opbuild ../bin)
belay_link_in_ascend_home(tools/tikicpulib/lib ../../lib64)
belay_link_in_ascend_home(tools/bisheng_compiler/bin ../../bin)
belay_link_in_ascend_home(lib64/cmake ../../../cmake)
belay_link_in_ascend_home(lib64/libbelay.so.0 ../../../libbelay.so.0)
belay_link_in_ascend_home(tikcpp/ascendc_kernel_cmake ../../../cmake/ASC)
foreach(folder ${CMAKE_SYSTEM_PROCESSOR}-linux compiler runtime toolkit tools)
    belay_link_in_ascend_home(${folder}/ccec_compiler/bin ../../bin)
    foreach(name bin include lib64 devlib tikcpp version.info)
        belay_link_in_ascend_home(${folder}/${name} ../${name})
    endforeach()
endforeach()
foreach(name belay
        acl_rt acl_rt_impl acl_rtc ascendcl ascendc_runtime runtime
        acl_mdl acl_op_compiler acl_op_executor acl_prof ascend_hal msprofiler
        nnopbase opapi opapi_math opapi_nn opapi_transformer ops_base
        exe_graph graph graph_base lowering metadef opp_registry platform register rt2_registry tiling_api
        ascend_dump ascendalog c_sec error_manager mmpa profapi unified_dlog
        cpudebug cpudebug_acl_stub npu_drv npu_drv_camodel runtime_camodel)
    belay_link_in_ascend_home(lib64/lib${name}.so libbelay.so.0)
endforeach()
# The vendor ships these as archives. A linker script may stand in for one.
foreach(name ascendc_runtime rt2_registry tiling_api)
    file(CONFIGURE OUTPUT ${ascend_home}/lib64/lib${name}.a CONTENT "INPUT(libbelay.so)\n")
endforeach()
file(MAKE_DIRECTORY ${ascend_home}/opp)
configure_file(${CMAKE_CURRENT_LIST_DIR}/set_env.sh ${ascend_home}/set_env.sh COPYONLY)
file(CONFIGURE OUTPUT ${ascend_home}/bin/setenv.bash CONTENT "source \"$(dirname \"\${BASH_SOURCE[0]}\")/../set_env.sh\"\n" @ONLY)
file(CONFIGURE OUTPUT ${ascend_home}/version.info CONTENT "Version=${cann_version}\nversion_dir=latest\n")
file(CONFIGURE OUTPUT ${ascend_home}/${CMAKE_SYSTEM_PROCESSOR}-linux/ascend_toolkit_install.info
    CONTENT "package_name=Ascend-cann-toolkit\nversion=${cann_version}\narch=${CMAKE_SYSTEM_PROCESSOR}\nos=linux\n")

# What `belay link` makes /usr/local/Ascend and /etc/Ascend point to.
foreach(name cann latest)
    belay_link_in_ascend_home(../system/usr/local/Ascend/${name} ../../../../ascend)
endforeach()
belay_link_in_ascend_home(../system/usr/local/Ascend/ascend-toolkit/latest ../../../../../ascend)
belay_link_in_ascend_home(../system/usr/local/Ascend/driver/lib64 ../../../../../ascend/lib64)
file(CONFIGURE OUTPUT ${libraries}/belay/system/usr/local/Ascend/ascend-toolkit/set_env.sh
    CONTENT "source \"$(dirname \"\${BASH_SOURCE[0]:-$0}\")/latest/set_env.sh\"\n" @ONLY)
foreach(name ascend_cann_install.info ascend_install.info)
    file(CONFIGURE OUTPUT ${libraries}/belay/system/etc/Ascend/${name} CONTENT "Install_Path=/usr/local/Ascend\n")
endforeach()

# The tarball has libraries in lib/belay/bundled. $ORIGIN is lib64 for a program that loads libbelay.so from there.
set_target_properties(belay PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/belay/bundled")
set_target_properties(belay_shared PROPERTIES INSTALL_RPATH "$ORIGIN/belay/bundled;$ORIGIN/../../bundled")
set_target_properties(belay belay_shared PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)

set(CMAKE_INSTALL_MESSAGE NEVER)
install(TARGETS belay belay_shared RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION . PATTERN vector_rows.def EXCLUDE)
install(FILES src/isa/vector/rows.def DESTINATION include/belay/ascendc RENAME vector_rows.def)
install(DIRECTORY ${libraries}/belay ${libraries}/cmake ${libraries}/pkgconfig DESTINATION lib PATTERN vendors EXCLUDE
    PATTERN __pycache__ EXCLUDE)
install(FILES README.md CONTRIBUTING.md DESTINATION share/doc/belay)
install(DIRECTORY docs examples DESTINATION share/doc/belay PATTERN __pycache__ EXCLUDE)

include(${CMAKE_CURRENT_LIST_DIR}/Package.cmake)
