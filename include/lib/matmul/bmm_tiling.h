#include "belay/matmul/tiler.h"
