find_package(TBB REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET GLOBAL libhwy)

belay_layer(numeric LIBRARIES TBB::tbb PkgConfig::Highway)
# The sanitized tests replace its object.
set_source_files_properties(thread_pool.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
