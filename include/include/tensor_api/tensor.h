#include "tensor_api/tensor.h"
