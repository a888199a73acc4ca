#include "belay/c/cube_registers.h"
#include "belay/c/system.h"
