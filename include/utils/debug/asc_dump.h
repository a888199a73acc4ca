#include "belay/ascendc/dump.h"
