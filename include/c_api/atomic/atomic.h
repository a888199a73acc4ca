#include "belay/c/atomic.h"
