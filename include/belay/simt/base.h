// What every header of the SIMT API in its C spelling starts with.
#pragma once

#include "belay/simt/built_in.h"
#include "belay/simt/vector_types.h"

#if defined(__NPU_ARCH__) && __NPU_ARCH__ != 3510
#error "this chip has no SIMT; build for dav-3510"
#endif

#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
#define __SIMT_DEVICE_FUNCTIONS_DECL__ __aicore__
#else
#define __SIMT_DEVICE_FUNCTIONS_DECL__ __simt_callee__
#endif
