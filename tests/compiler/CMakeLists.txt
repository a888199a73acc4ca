belay_test(compiler LIBRARIES belay_compiler NEEDS belay)
