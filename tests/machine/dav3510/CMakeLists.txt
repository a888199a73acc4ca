belay_test(dav3510 LIBRARIES test_device)
