// Register-level vectors: AscendC::Reg, also spelled MicroAPI.
#pragma once

#include "belay/reg/function.h"
#include "belay/reg/mask.h"
#include "belay/reg/older_names.h"
