// Names from elsewhere in the vendor's toolkit that programs for the tensor API count on.
#pragma once

#include "belay/ascendc/internals.h"
#include "belay/ascendc/mx_types.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
using __fp8e4m3 = fp8_e4m3fn_t;
using __fp4e2m1x2 = fp4x2_e2m1_t;
// NOLINTEND(bugprone-reserved-identifier)
