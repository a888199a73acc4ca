belay_layer(runtime USES os numeric chip machine api check timing report)
