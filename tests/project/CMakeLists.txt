belay_test(project LIBRARIES belay_shared NEEDS belay)
