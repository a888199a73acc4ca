#include "belay/ascendc/pipe.h"
