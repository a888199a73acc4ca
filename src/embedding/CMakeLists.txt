belay_layer(embedding USES os chip machine check report runtime framework)
