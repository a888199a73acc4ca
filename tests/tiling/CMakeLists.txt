belay_test(tiling LIBRARIES belay_shared)
