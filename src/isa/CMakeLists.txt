# The chip rounds after every operation, so the compiler may not fuse them.
belay_layer(isa USES os numeric chip machine OPTIONS -ffp-contract=off)
