#include "belay/c/copy.h"
