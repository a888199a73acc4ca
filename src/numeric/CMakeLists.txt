find_package(TBB REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET GLOBAL libhwy)

belay_layer(numeric LIBRARIES TBB::tbb PkgConfig::Highway)
