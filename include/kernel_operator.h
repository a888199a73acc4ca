#include "belay/ascendc/all.h"
#include "belay/library/all.h"
