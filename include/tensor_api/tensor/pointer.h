#error "Belay does not support the Tensor API (tensor_api/tensor/pointer.h) yet"
