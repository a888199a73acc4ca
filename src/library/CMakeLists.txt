belay_layer(library USES numeric chip machine isa api)
