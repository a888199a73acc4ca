belay_layer(trace USES numeric chip machine isa check)
