belay_test(numeric LIBRARIES belay_shared PkgConfig::Highway)
