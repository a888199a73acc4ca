belay_layer(runtime USES os numeric chip machine check timing report)
