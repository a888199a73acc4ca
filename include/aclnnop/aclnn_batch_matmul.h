#include "belay/ops/matmul.h"
