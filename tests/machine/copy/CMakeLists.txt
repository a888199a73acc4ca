belay_test(copy LIBRARIES test_device)
