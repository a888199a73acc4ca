#include "belay/matmul/registration.h"
#include "kernel_operator.h"
