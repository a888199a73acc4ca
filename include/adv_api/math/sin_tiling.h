#pragma once
#include "belay/tiling/math.h"
