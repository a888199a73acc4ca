belay_test(c_register LIBRARIES test_device PkgConfig::Highway NEEDS belay)
