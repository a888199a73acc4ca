#include "belay/project/registry.h"
