#include "belay/tiling/tiling_data.h"
