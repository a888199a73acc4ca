belay_test(package NEEDS belay)
