find_package(PkgConfig REQUIRED)
pkg_check_modules(Oracles REQUIRED IMPORTED_TARGET openblas lapacke)
belay_test(ops LIBRARIES belay_shared PkgConfig::Highway PkgConfig::Oracles NEEDS belay)

# An emulated test cannot start the command, and the npu engine is slow there.
if(CMAKE_CROSSCOMPILING)
    set_property(TEST ops APPEND PROPERTY ENVIRONMENT "GTEST_FILTER=-OperatorProgram.*:NpuEnginePrediction.*:*/npu*")
endif()
