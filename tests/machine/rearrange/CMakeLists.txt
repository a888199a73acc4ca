belay_test(rearrange LIBRARIES test_device)
