#include "belay/tiling/reduce.h"
