belay_test(c_cube LIBRARIES test_device NEEDS belay)
