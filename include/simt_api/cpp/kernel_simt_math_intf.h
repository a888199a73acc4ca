#include "belay/ascendc/all.h"
