#include "belay/opdev/level0.h"
#include "belay/opdev/opdev.h"
