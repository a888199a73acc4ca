// Register-level vectors: AscendC::Reg, also spelled MicroAPI, and the builtins beneath it.
#pragma once

#include "belay/reg/function.h"
#include "belay/reg/mask.h"
#include "belay/reg/older_names.h"

// Other programs are spared their parsing, and their short names.
#if defined(__NPU_ARCH__) && __NPU_ARCH__ >= 3510
#include "belay/reg/builtin_compute.h"
#include "belay/reg/builtin_memory.h"
#endif
