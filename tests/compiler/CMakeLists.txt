belay_test(compiler NEEDS belay)
