belay_layer(framework USES os numeric chip machine check runtime)
