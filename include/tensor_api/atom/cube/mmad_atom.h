#error "Belay does not support the Tensor API (tensor_api/atom/cube/mmad_atom.h) yet"
