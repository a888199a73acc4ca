belay_test(core LIBRARIES test_device)
