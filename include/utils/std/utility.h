#include "belay/ascendc/std.h"
