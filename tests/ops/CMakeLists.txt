find_package(PkgConfig REQUIRED)
pkg_check_modules(Oracles REQUIRED IMPORTED_TARGET openblas lapacke)
belay_test(ops LIBRARIES belay_shared PkgConfig::Highway PkgConfig::Oracles NEEDS belay)
