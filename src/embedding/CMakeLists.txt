belay_layer(embedding USES os chip machine check trace report runtime framework)
