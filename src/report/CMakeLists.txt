find_package(nlohmann_json REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Libdw REQUIRED IMPORTED_TARGET GLOBAL libdw libelf)

belay_layer(report USES os chip machine timing LIBRARIES PkgConfig::Libdw nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

# The profile's page becomes one string literal.
foreach(part html css js)
    file(READ profile/page.${part} ${part})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS profile/page.${part})
endforeach()
string(REPLACE "@STYLE@" "${css}" html "${html}")
string(REPLACE "@SCRIPT@" "${js}" html "${html}")
file(CONFIGURE OUTPUT profile_page.inc CONTENT "R\"page(@html@)page\"\n" @ONLY)
target_include_directories(belay_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
