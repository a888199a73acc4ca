belay_layer(timing USES numeric chip machine)
