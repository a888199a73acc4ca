#pragma once

#include "belay/library/normalization_tiling.h"
#include "belay/library/shape_tiling.h"
#include "belay/library/softmax_tiling.h"
#include "belay/library/sort_tiling.h"
#include "belay/matmul/cube_tiling.h"
