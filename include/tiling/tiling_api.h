#pragma once

#include "belay/graph/shape.h"
#include "belay/matmul/tiler.h"
#include "belay/tiling/filter.h"
#include "belay/tiling/math.h"
#include "belay/tiling/normalization.h"
#include "belay/tiling/quantize.h"
#include "belay/tiling/reduce.h"
#include "belay/tiling/shape.h"
#include "belay/tiling/softmax.h"
#include "belay/tiling/sort.h"
