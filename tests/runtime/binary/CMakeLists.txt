belay_test(binary LIBRARIES belay_shared NEEDS belay)
