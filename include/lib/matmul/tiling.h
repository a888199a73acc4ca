#include "belay/matmul/static_tiling.h"
