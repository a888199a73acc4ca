// The functions of bfloat16_t and bfloat16x2_t in SIMT code.
#pragma once

#include "belay/simt/narrow_functions.h"

BELAY_SIMT_NARROW_FUNCTIONS(bfloat16_t, bfloat16x2_t, bfloat16)

BELAY_SIMT_ROUNDINGS(BELAY_SIMT_CONVERSION, __int2bfloat16, bfloat16_t, int)
BELAY_SIMT_ROUNDINGS(BELAY_SIMT_CONVERSION, __uint2bfloat16, bfloat16_t, unsigned)
BELAY_SIMT_ROUNDINGS(BELAY_SIMT_CONVERSION, __half2bfloat16, bfloat16_t, half)
BELAY_SIMT_ROUNDINGS(BELAY_SIMT_NARROWING, __bfloat162half, half, bfloat16_t)

BELAY_INLINE float __bfloat162float(bfloat16_t x) { return belay::simt::widened(x); }
BELAY_INLINE bfloat16x2_t __bfloat162bfloat162(bfloat16_t x) { return bfloat16x2_t{x, x}; }
BELAY_INLINE bfloat16x2_t __float2bfloat162_rn(float x) { return __bfloat162bfloat162(__float2bfloat16(x)); }

#define ASCRT_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define ASCRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define ASCRT_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define ASCRT_ONE_BF16 __ushort_as_bfloat16(0x3F80)
#define ASCRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7F7F)
#define ASCRT_INF_BF16 __ushort_as_bfloat16(0x7F80)
#define ASCRT_NAN_BF16 __ushort_as_bfloat16(0x7FFF)
