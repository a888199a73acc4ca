// The pure functions of the SIMT API, in their C spellings.
#pragma once

#include "belay/simt/bfloat16_functions.h"
#include "belay/simt/conversion_functions.h"
#include "belay/simt/fp8_functions.h"
#include "belay/simt/half_functions.h"
#include "belay/simt/integer_functions.h"
#include "belay/simt/math_constants.h"
#include "belay/simt/math_functions.h"
#include "belay/simt/vector_functions.h"
