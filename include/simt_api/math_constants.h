#include "belay/simt/math_constants.h"
