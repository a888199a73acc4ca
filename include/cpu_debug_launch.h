#include "belay/project/kernel_test.h"
#include "kernel_operator.h"
