belay_test(elementwise LIBRARIES test_device PkgConfig::Highway)
