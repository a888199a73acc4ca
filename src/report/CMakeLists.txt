find_package(nlohmann_json REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Libdw REQUIRED IMPORTED_TARGET GLOBAL libdw)

belay_layer(report USES machine LIBRARIES PkgConfig::Libdw nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
