#error "Belay does not support the Tensor API (tensor_api/utils/utils.h) yet"
