belay_layer(tiling USES chip numeric machine library runtime)
