belay_layer(check USES numeric chip machine)
