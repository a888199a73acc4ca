belay_layer(opdev COLD USES os numeric chip machine runtime framework ops)
