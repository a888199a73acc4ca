#error "Belay does not support the Tensor API (tensor_api/arch/arch.h) yet"
