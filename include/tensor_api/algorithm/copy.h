#error "Belay does not support the Tensor API (tensor_api/algorithm/copy.h) yet"
