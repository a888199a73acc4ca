# The folder that `belay env` adds to PYTHONPATH.
set(python ${libraries}/belay/python)

file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python
    python/*.py python/*.typed python/*.h python/*.cpp)
foreach(file IN LISTS scripts)
    configure_file(python/${file} ${python}/${file} COPYONLY)
endforeach()

# By this pytest finds the plugin. Under Belay's own name, pip would try to uninstall it.
set(distribution ${python}/belay_environment-${PROJECT_VERSION}.dist-info)
file(CONFIGURE OUTPUT ${distribution}/METADATA
    CONTENT "Metadata-Version: 2.1\nName: belay-environment\nVersion: ${PROJECT_VERSION}\n")
file(CONFIGURE OUTPUT ${distribution}/entry_points.txt CONTENT "[pytest11]\nbelay = belay.pytest_plugin\n")

# Extensions link libtorch_npu and include AscendCL's headers from there. Its own headers are inline over the runtime.
file(MAKE_DIRECTORY ${python}/torch_npu/lib ${python}/torch_npu/include/third_party/acl)
file(CREATE_LINK ../../../../libbelay.so.0 ${python}/torch_npu/lib/libtorch_npu.so SYMBOLIC)
file(CREATE_LINK ../../../../../../../include ${python}/torch_npu/include/third_party/acl/inc SYMBOLIC)
foreach(name acl belay)
    file(CREATE_LINK third_party/acl/inc/${name} ${python}/torch_npu/include/${name} SYMBOLIC)
endforeach()
