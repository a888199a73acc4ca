belay_test(library_math LIBRARIES test_device)
