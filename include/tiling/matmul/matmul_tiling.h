#pragma once

#include "belay/matmul/tiler.h"
