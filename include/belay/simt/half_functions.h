// The functions of half and half2 in SIMT code.
#pragma once

#include "belay/simt/narrow_functions.h"

BELAY_SIMT_NARROW_FUNCTIONS(half, half2, half)

BELAY_SIMT_NARROWING(__float2half_ro, ToOdd, half, float)
BELAY_SIMT_PAIR_NARROWING(__float22half2_ro, ToOdd, half2, half)
BELAY_SIMT_ROUNDINGS(BELAY_SIMT_NARROWING, __int2half, half, int)
BELAY_SIMT_ROUNDINGS(BELAY_SIMT_NARROWING, __uint2half, half, unsigned)

BELAY_INLINE float __half2float(half x) { return belay::simt::withOneNan(belay::simt::widened(x)); }

#define ASCRT_ZERO_FP16 __ushort_as_half(0x0000)
#define ASCRT_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define ASCRT_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define ASCRT_ONE_FP16 __ushort_as_half(0x3C00)
#define ASCRT_MAX_NORMAL_FP16 __ushort_as_half(0x7BFF)
#define ASCRT_INF_FP16 __ushort_as_half(0x7C00)
#define ASCRT_NAN_FP16 __ushort_as_half(0x7FFF)
