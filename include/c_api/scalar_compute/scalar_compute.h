#include "belay/c/scalar.h"
