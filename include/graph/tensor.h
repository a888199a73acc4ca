#include "belay/graph/shape.h"
