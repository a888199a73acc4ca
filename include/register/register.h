#include "belay/graph/plugin.h"
