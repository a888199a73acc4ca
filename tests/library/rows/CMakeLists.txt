belay_test(library_rows LIBRARIES test_device)
