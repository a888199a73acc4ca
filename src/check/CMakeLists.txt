belay_layer(check USES os numeric chip machine isa)
