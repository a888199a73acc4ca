#include "belay/project/rounding.h"
