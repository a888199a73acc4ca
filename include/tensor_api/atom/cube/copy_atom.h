#error "Belay does not support the Tensor API (tensor_api/atom/cube/copy_atom.h) yet"
