// The whole basic API, one header for each family.
#pragma once

#include "belay/ascendc/copy.h"
#include "belay/ascendc/core_info.h"
#include "belay/ascendc/cross_core.h"
#include "belay/ascendc/cube_load.h"
#include "belay/ascendc/fixpipe.h"
#include "belay/ascendc/img2col.h"
#include "belay/ascendc/lanes.h"
#include "belay/ascendc/mmad.h"
#include "belay/ascendc/pipe.h"
#include "belay/ascendc/print.h"
#include "belay/ascendc/sync.h"
#include "belay/ascendc/tensor.h"
#include "belay/ascendc/utilities.h"
#include "belay/ascendc/vector_gather.h"
#include "belay/ascendc/vector_reduce.h"
