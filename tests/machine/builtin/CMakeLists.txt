belay_test(builtin LIBRARIES test_device NEEDS belay)
