#include "belay/ops/cast.h"
