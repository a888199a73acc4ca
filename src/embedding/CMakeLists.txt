belay_layer(embedding USES os numeric chip machine check trace report runtime framework)
