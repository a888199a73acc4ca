#error "Belay does not support the Tensor API (tensor_api/arch/cube/mmad_op.h) yet"
