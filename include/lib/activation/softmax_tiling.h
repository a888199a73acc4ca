#include "belay/tiling/softmax.h"
