#error "Belay does not support the Tensor API (tensor_api/tensor/tensor.h) yet"
