#include "belay/tiling/platform.h"
