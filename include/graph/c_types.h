#include "belay/graph/types.h"
