#include "belay/ascendc/type_names.h"
