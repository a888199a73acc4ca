#pragma once

#include "belay/graph/shape.h"
#include "belay/matmul/tiler.h"
