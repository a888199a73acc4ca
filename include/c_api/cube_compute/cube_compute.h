#pragma once

#include "belay/c/cube_product.h"
#include "belay/c/cube_registers.h"
