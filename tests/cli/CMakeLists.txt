belay_test(cli NEEDS belay)
