#error "Belay does not support the Tensor API (tensor_api/atom/atom.h) yet"
