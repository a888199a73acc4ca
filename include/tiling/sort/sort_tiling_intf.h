#include "belay/tiling/sort.h"
