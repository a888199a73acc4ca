#error "Belay does not support the Tensor API (tensor_api/arch/vector/copy_op.h) yet"
