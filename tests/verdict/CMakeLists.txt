belay_test(verdict NEEDS belay)
