belay_layer(runtime USES numeric chip machine check timing report)
