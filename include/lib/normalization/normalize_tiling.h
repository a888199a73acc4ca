#include "belay/tiling/normalization.h"
