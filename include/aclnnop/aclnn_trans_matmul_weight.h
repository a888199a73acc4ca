#include "belay/ops/weight_layout.h"
