#error "Belay does not support the Tensor API (tensor_api/arch/cube/copy_op.h) yet"
