#include "belay/simt/base.h"
#include "belay/simt/math_constants.h"
#include "belay/simt/math_functions.h"
