belay_layer(tiling USES chip numeric runtime)
