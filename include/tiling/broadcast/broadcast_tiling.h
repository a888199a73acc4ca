#include "belay/tiling/shape.h"
