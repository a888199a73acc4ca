belay_test(package LIBRARIES belay_shared NEEDS belay)
