#include "belay/c/system.h"
