#include "belay/ascendc/print.h"
