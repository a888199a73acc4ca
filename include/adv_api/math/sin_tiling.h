#include "belay/tiling/math.h"
