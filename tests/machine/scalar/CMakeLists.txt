belay_test(scalar LIBRARIES test_device)
