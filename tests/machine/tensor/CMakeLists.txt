belay_test(tensor LIBRARIES test_device NEEDS belay)
