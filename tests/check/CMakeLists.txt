belay_test(check LIBRARIES test_device)
