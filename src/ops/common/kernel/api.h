// The vendor's basic API, which is all that the operators' kernels use.
#pragma once

#ifdef BELAY_LIBRARY_KERNEL
// The families that they need, so that a change to any other does not rebuild them.
#include "belay/ascendc/copy.h"
#include "belay/ascendc/core_info.h"
#include "belay/ascendc/cross_core.h"
#include "belay/ascendc/cube_load.h"
#include "belay/ascendc/fixpipe.h"
#include "belay/ascendc/mmad.h"
#include "belay/ascendc/pipe.h"
#include "belay/ascendc/vector_cast.h"
#include "belay/ascendc/vector_fill.h"
#include "belay/ascendc/vector_gather.h"
#include "belay/ascendc/vector_math.h"
#include "belay/ascendc/vector_reduce.h"
#include "belay/ascendc/vector_select.h"
#include "belay/ascendc/vector_transpose.h"
#else
#include "kernel_operator.h"
#endif
