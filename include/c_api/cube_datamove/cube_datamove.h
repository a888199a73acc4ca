#pragma once

#include "belay/c/cube_copy.h"
#include "belay/c/cube_drain.h"
#include "belay/c/cube_load.h"
#include "belay/c/cube_registers.h"
