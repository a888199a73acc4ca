belay_test(cube LIBRARIES test_device PkgConfig::Highway)
