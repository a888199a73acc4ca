belay_test(simt_maths LIBRARIES test_device NEEDS belay)
