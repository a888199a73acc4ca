belay_test(register LIBRARIES test_device PkgConfig::Highway)
