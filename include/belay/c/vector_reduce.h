// The C API's reductions and comparisons in UB, and the registers that hold their results.
#pragma once

#include "belay/c/vector_forms.h"

namespace belay::device {

// The value of the last extreme, as the bits of an element, and its index. A cube core leaves both as they are.
BELAY_ON_VECTOR void readExtreme(void* value, size_t bytes, uint32_t& index);

}  // namespace belay::device

namespace belay::c_api {

#define BELAY_REDUCTION(name, ...)                                                                                 \
    BELAY_C_IN_MEMORY(name, (half, float),                                                                         \
                      (__ubuf__ T * dst, __ubuf__ T * src, uint8_t repeats, uint16_t dstRepeat, uint16_t srcBlock, \
                       uint16_t srcRepeat),                                                                        \
                      __VA_ARGS__)                                                                                 \
    BELAY_C_COUNT_AND_SYNC(name, (__ubuf__ T * dst, __ubuf__ T * src), (dst, src), (1, 1, 1, 8))
#define BELAY_ARGUMENTS dst, src, repeats, dstRepeat, srcBlock, srcRepeat
#define BELAY_EXTREMES(name, builtin)                                          \
    BELAY_REDUCTION(name##_value_index, builtin(BELAY_ARGUMENTS, VALUE_INDEX)) \
    BELAY_REDUCTION(name##_index_value, builtin(BELAY_ARGUMENTS, INDEX_VALUE)) \
    BELAY_REDUCTION(name##_only_value, builtin(BELAY_ARGUMENTS, ONLY_VALUE))   \
    BELAY_REDUCTION(name##_only_index, builtin(BELAY_ARGUMENTS, ONLY_INDEX))
BELAY_REDUCTION(asc_pair_reduce_sum, vcpadd(BELAY_ARGUMENTS))
BELAY_REDUCTION(asc_datablock_reduce_sum, vcgadd(BELAY_ARGUMENTS))
BELAY_REDUCTION(asc_datablock_reduce_max, vcgmax(BELAY_ARGUMENTS))
BELAY_REDUCTION(asc_datablock_reduce_min, vcgmin(BELAY_ARGUMENTS))
BELAY_REDUCTION(asc_repeat_reduce_sum, vcadd(BELAY_ARGUMENTS, false))
BELAY_EXTREMES(asc_repeat_reduce_max, vcmax)
BELAY_EXTREMES(asc_repeat_reduce_min, vcmin)
#undef BELAY_EXTREMES
#undef BELAY_ARGUMENTS
#undef BELAY_REDUCTION

BELAY_ON_VECTOR int64_t asc_get_acc_val();
BELAY_C_IN_MEMORY(asc_get_reduce_max_cnt, (half, float), (T & value, uint32_t& index),
                  device::readExtreme(&value, sizeof(T), index))
BELAY_C_IN_MEMORY(asc_get_reduce_min_cnt, (half, float), (T & value, uint32_t& index),
                  device::readExtreme(&value, sizeof(T), index))

#define BELAY_COMPARISON(name, types, parameters, arguments, ...) \
    BELAY_C_IN_MEMORY(name, types, parameters, __VA_ARGS__)       \
    BELAY_C_SYNC(name, parameters, arguments)
// Into the compare register, which holds one repeat whatever the call says; into UB; and into UB against a scalar.
#define BELAY_COMPARISONS(suffix, types)                                                                             \
    BELAY_COMPARISON(asc_##suffix, (half, float), (__ubuf__ T * src0, __ubuf__ T * src1, BELAY_C_STEPS_2),           \
                     (src0, src1, BELAY_C_PASS_2), repeats = 1, vcmp_##suffix(src0, src1, BELAY_C_PASS_2))           \
    BELAY_COMPARISON(asc_##suffix, types,                                                                            \
                     (__ubuf__ uint8_t * dst, __ubuf__ T * src0, __ubuf__ T * src1, BELAY_C_STEPS_2),                \
                     (dst, src0, src1, BELAY_C_PASS_2), vcmpv_##suffix(dst, src0, src1, BELAY_C_PASS_2))             \
    BELAY_COMPARISON(asc_##suffix##_scalar, types,                                                                   \
                     (__ubuf__ uint8_t * dst, __ubuf__ T * src, AscendC::PrimT<T> value, BELAY_C_STEPS_1(uint16_t)), \
                     (dst, src, value, BELAY_C_PASS_1), vcmpvs_##suffix(dst, src, value, BELAY_C_PASS_1))
BELAY_COMPARISONS(eq, (half, float, int32_t))
BELAY_COMPARISONS(ne, (half, float))
BELAY_COMPARISONS(lt, (half, float))
BELAY_COMPARISONS(le, (half, float))
BELAY_COMPARISONS(gt, (half, float))
BELAY_COMPARISONS(ge, (half, float))
#undef BELAY_COMPARISONS
#undef BELAY_COMPARISON

BELAY_C_CALL(void, asc_set_cmp_mask, (device::UbPointer src), set_cmpmask(src))
BELAY_C_CALL(void, asc_get_cmp_mask, (device::UbPointer dst), get_cmpmask(dst))

}  // namespace belay::c_api
