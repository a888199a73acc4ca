#pragma once

#include "belay/tiling/reduce.h"
