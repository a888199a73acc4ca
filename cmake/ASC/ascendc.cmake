# For projects that include this file after project(), and name their chip in SOC_VERSION.
include("${CMAKE_CURRENT_LIST_DIR}/ASCConfig.cmake")
enable_language(ASC)
if(SOC_VERSION)
    string(APPEND CMAKE_ASC_FLAGS " --npu-soc=${SOC_VERSION}")
endif()
include(GNUInstallDirs)
set_property(GLOBAL PROPERTY _asc_installs_binaries ON)
