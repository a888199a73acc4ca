belay_layer(tiling COLD USES chip numeric machine isa library runtime)
