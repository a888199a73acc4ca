#include "belay/c/types.h"
