#include "belay/ascendc/layout.h"
