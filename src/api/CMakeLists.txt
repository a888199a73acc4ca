belay_layer(api USES numeric chip machine isa)
