belay_layer(chip)
