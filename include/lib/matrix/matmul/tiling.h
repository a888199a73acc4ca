#include "lib/matmul/tiling.h"
