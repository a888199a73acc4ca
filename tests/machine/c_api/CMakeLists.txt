belay_test(c_api LIBRARIES test_device NEEDS belay)
