#include "belay/matmul/matmul.h"
#include "kernel_operator.h"
