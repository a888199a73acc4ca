#include "belay/c/cache.h"
