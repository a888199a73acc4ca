belay_test(matmul_api LIBRARIES test_device)
