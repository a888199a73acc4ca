#include "belay/graph/prototype.h"
