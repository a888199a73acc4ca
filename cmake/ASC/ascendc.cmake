# For projects that include this file after project(), and name their chip in SOC_VERSION.
include("${CMAKE_CURRENT_LIST_DIR}/ASCConfig.cmake")
enable_language(ASC)
if(SOC_VERSION)
    string(APPEND CMAKE_ASC_FLAGS " --npu-soc=${SOC_VERSION}")
endif()
include(GNUInstallDirs)
set_property(GLOBAL PROPERTY _asc_installs_binaries ON)

function(ascendc_library)
    message(FATAL_ERROR "Belay has no ascendc_library; use add_library, and give its sources the LANGUAGE ASC")
endfunction()
