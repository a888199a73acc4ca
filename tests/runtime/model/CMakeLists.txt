belay_test(model LIBRARIES belay_shared)
