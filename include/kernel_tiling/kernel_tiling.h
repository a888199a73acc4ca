#pragma once

#include "belay/matmul/cube_tiling.h"
