// The C API's conversions in UB: asc_<from>2<to>, with a suffix for the rounding.
#pragma once

#include "belay/c/vector_forms.h"

namespace belay::device {

// Writes the 16 scales to the table, with the scalar unit, and points the scale register at it.
BELAY_ON_VECTOR void setScaleTable(UbPointer table, const float* scales, const int16_t* offsets, const bool* isSigned);

}  // namespace belay::device

namespace belay::c_api {

#define BELAY_FORMS(name, builtin, From, types, Repeat, dstBlocks, srcBlocks)                        \
    BELAY_C_IN_MEMORY(name, types, (__ubuf__ T * dst, __ubuf__ From * src, BELAY_C_STEPS_1(Repeat)), \
                      builtin(dst, src, BELAY_C_PASS_1))                                             \
    BELAY_C_COUNT_AND_SYNC(name, (__ubuf__ T * dst, __ubuf__ From * src), (dst, src), (1, 1, 1, dstBlocks, srcBlocks))
#define BELAY_PLAIN(name, builtin, From, To) \
    BELAY_FORMS(name, builtin, From, (To), uint16_t, (device::kBlocksBeside<T, From>), (device::kBlocksBeside<From, T>))
#define BELAY_ROUNDED(name, builtin, From, To)    \
    BELAY_PLAIN(name##_rn, builtin##r, From, To)  \
    BELAY_PLAIN(name##_rd, builtin##f, From, To)  \
    BELAY_PLAIN(name##_ru, builtin##c, From, To)  \
    BELAY_PLAIN(name##_rna, builtin##a, From, To) \
    BELAY_PLAIN(name##_rz, builtin##z, From, To)
#define BELAY_PLAIN_OR_ROUNDED(...) BELAY_PLAIN(__VA_ARGS__) BELAY_ROUNDED(__VA_ARGS__)
BELAY_PLAIN(asc_bfloat162float, vconv_bf162f32, bfloat16_t, float)
BELAY_PLAIN(asc_float2half_ro, vconv_f322f16o, float, half)
BELAY_PLAIN(asc_half2float, vconv_f162f32, half, float)
BELAY_PLAIN(asc_int162float, vconv_s162f32, int16_t, float)
BELAY_PLAIN(asc_int322int16, vconv_s322s16, int32_t, int16_t)
BELAY_PLAIN(asc_int322int64, vconv_s322s64, int32_t, int64_t)
BELAY_PLAIN(asc_int642int32, vconv_s642s32, int64_t, int32_t)
BELAY_PLAIN(asc_int82half, vconv_s82f16, int8_t, half)
BELAY_PLAIN(asc_uint82half, vconv_u82f16, uint8_t, half)
BELAY_ROUNDED(asc_bfloat162int32, vconv_bf162s32, bfloat16_t, int32_t)
BELAY_ROUNDED(asc_float2bfloat16, vconv_f322bf16, float, bfloat16_t)
BELAY_ROUNDED(asc_float2float, vconv_f322f32, float, float)
BELAY_ROUNDED(asc_float2int16, vconv_f322s16, float, int16_t)
BELAY_ROUNDED(asc_float2int32, vconv_f322s32, float, int32_t)
BELAY_ROUNDED(asc_float2int64, vconv_f322s64, float, int64_t)
BELAY_ROUNDED(asc_half2int16, vconv_f162s16, half, int16_t)
BELAY_ROUNDED(asc_half2int32, vconv_f162s32, half, int32_t)
BELAY_ROUNDED(asc_int642float, vconv_s642f32, int64_t, float)
BELAY_PLAIN_OR_ROUNDED(asc_float2half, vconv_f322f16, float, half)
BELAY_PLAIN_OR_ROUNDED(asc_half2int4, vconv_f162s4, half, int4b_t)
BELAY_PLAIN_OR_ROUNDED(asc_half2int8, vconv_f162s8, half, int8_t)
BELAY_PLAIN_OR_ROUNDED(asc_half2uint8, vconv_f162u8, half, uint8_t)
BELAY_PLAIN_OR_ROUNDED(asc_int162half, vconv_s162f16, int16_t, half)
BELAY_PLAIN_OR_ROUNDED(asc_int322float, vconv_s322f32, int32_t, float)
#undef BELAY_PLAIN_OR_ROUNDED
#undef BELAY_ROUNDED
#undef BELAY_PLAIN
BELAY_FORMS(asc_int42half, vconv_s42f16, int4b_t, (half), uint8_t, 8, 2)

// These apply the scale that was set last. Those to 8 bits write the upper or the lower half of each block.
BELAY_FORMS(asc_deq_int322half, vconv_deq, int32_t, (half), uint8_t, 4, 8)
BELAY_FORMS(asc_deq_int162b8_h, vconv_deqs162b8h, int16_t, (int8_t, uint8_t), uint8_t, 8, 8)
BELAY_FORMS(asc_deq_int162b8_l, vconv_deqs162b8l, int16_t, (int8_t, uint8_t), uint8_t, 8, 8)
BELAY_FORMS(asc_vdeq_int162b8_h, vconv_vdeqs162b8h, int16_t, (int8_t, uint8_t), uint8_t, 8, 8)
BELAY_FORMS(asc_vdeq_int162b8_l, vconv_vdeqs162b8l, int16_t, (int8_t, uint8_t), uint8_t, 8, 8)
#undef BELAY_FORMS

void asc_set_deq_scale(float scale, int16_t offset, bool isSigned);
BELAY_C_CALL(void, asc_set_deq_scale, (half scale), set_deqscale(scale))
BELAY_C_CALL(void, asc_set_deq_scale,
             (__ubuf__ uint64_t * table, const float* scales, const int16_t* offsets, const bool* isSigned),
             device::setScaleTable(table, scales, offsets, isSigned))

}  // namespace belay::c_api
