#include "belay/graph/operator.h"
