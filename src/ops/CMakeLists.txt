belay_layer(ops USES numeric chip machine runtime)
