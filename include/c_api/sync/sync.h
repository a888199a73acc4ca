#include "belay/c/sync.h"
