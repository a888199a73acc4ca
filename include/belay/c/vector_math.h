// The C API's element-wise arithmetic on UB.
#pragma once

#include "belay/ascendc/scalar.h"
#include "belay/c/vector_forms.h"

namespace belay::device {

// The vendor's library negates in float, which rounds an int32_t of more than 24 bits.
template <typename T>
BELAY_INLINE T negatedAsFloat(T value) {
    const float negated = 0.0F - static_cast<float>(value);
    if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(roundToInt32(negated, AscendC::RoundMode::CAST_RINT));
    } else {
        return static_cast<T>(negated);
    }
}

}  // namespace belay::device

namespace belay::c_api {

#define BELAY_REALS (half, float)
#define BELAY_NUMBERS (half, float, int16_t, int32_t)
#define BELAY_SHORTS (int16_t, uint16_t)
#define BELAY_INTEGERS (int16_t, uint16_t, int32_t, uint32_t)

// The vendor's library gives a few calls that end in _sync no wait. Their rows have this for BELAY_C_COUNT_AND_SYNC.
#define BELAY_NEVER_WAITING(name, operands, arguments, steps) \
    BELAY_C_COUNT(name, name, operands, arguments, steps)     \
    BELAY_C_COUNT(name##_sync, name, operands, arguments, steps)

#define BELAY_UNARY(name, builtin, types, counted)                                                  \
    BELAY_C_IN_MEMORY(name, types, (__ubuf__ T * dst, __ubuf__ T * src, BELAY_C_STEPS_1(uint16_t)), \
                      builtin(dst, src, BELAY_C_PASS_1))                                            \
    counted(name, (__ubuf__ T * dst, __ubuf__ T * src), (dst, src), (1, 1, 1, 8, 8))
BELAY_UNARY(asc_abs, vabs, BELAY_REALS, BELAY_C_COUNT_AND_SYNC)
BELAY_UNARY(asc_copy, vcopy, BELAY_INTEGERS, BELAY_C_COUNT_AND_SYNC)
BELAY_UNARY(asc_exp, vexp, BELAY_REALS, BELAY_C_COUNT_AND_SYNC)
BELAY_UNARY(asc_log, vln, BELAY_REALS, BELAY_C_COUNT_AND_SYNC)
BELAY_UNARY(asc_not, vnot, BELAY_SHORTS, BELAY_C_COUNT_AND_SYNC)
BELAY_UNARY(asc_rcp, vrec, BELAY_REALS, BELAY_C_COUNT_AND_SYNC)
BELAY_UNARY(asc_relu, vrelu, (half, float, int32_t), BELAY_C_COUNT_AND_SYNC)
BELAY_UNARY(asc_rsqrt, vrsqrt, BELAY_REALS, BELAY_NEVER_WAITING)
BELAY_UNARY(asc_sqrt, vsqrt, BELAY_REALS, BELAY_C_COUNT_AND_SYNC)
#undef BELAY_UNARY

#define BELAY_SCALAR_FORMS(name, types, To, From, Scalar, srcBlocks, ...)                                             \
    BELAY_C_IN_MEMORY(name, types, (__ubuf__ To * dst, __ubuf__ From * src, Scalar value, BELAY_C_STEPS_1(uint16_t)), \
                      __VA_ARGS__)                                                                                    \
    BELAY_C_COUNT_AND_SYNC(name, (__ubuf__ To * dst, __ubuf__ From * src, Scalar value), (dst, src, value),           \
                           (1, 1, 1, 8, srcBlocks))
#define BELAY_WITH_SCALAR(name, builtin, types, scalar) \
    BELAY_SCALAR_FORMS(name, types, T, T, AscendC::PrimT<T>, 8, builtin(dst, src, scalar, BELAY_C_PASS_1))
BELAY_WITH_SCALAR(asc_add_scalar, vadds, BELAY_NUMBERS, value)
BELAY_WITH_SCALAR(asc_axpy, vaxpy, BELAY_REALS, value)
BELAY_WITH_SCALAR(asc_leakyrelu, vlrelu, BELAY_REALS, value)
BELAY_WITH_SCALAR(asc_max_scalar, vmaxs, BELAY_NUMBERS, value)
BELAY_WITH_SCALAR(asc_min_scalar, vmins, BELAY_NUMBERS, value)
BELAY_WITH_SCALAR(asc_mul_scalar, vmuls, BELAY_NUMBERS, value)
BELAY_WITH_SCALAR(asc_sub_scalar, vadds, BELAY_NUMBERS, device::negatedAsFloat(value))
#undef BELAY_WITH_SCALAR
BELAY_SCALAR_FORMS(asc_axpy, (void), float, half, half, 4, vaxpy(dst, src, value, BELAY_C_PASS_1))
BELAY_SCALAR_FORMS(asc_shiftleft, BELAY_INTEGERS, T, T, uint32_t, 8,
                   vshl(dst, src, static_cast<T>(value), BELAY_C_PASS_1))
BELAY_SCALAR_FORMS(asc_shiftright, BELAY_INTEGERS, T, T, int32_t, 8,
                   vshr(dst, src, static_cast<T>(value), BELAY_C_PASS_1))
BELAY_SCALAR_FORMS(asc_shiftright_round, (int16_t, int32_t), T, T, int32_t, 8,
                   vshr(dst, src, static_cast<T>(value), BELAY_C_PASS_1, true))
#undef BELAY_SCALAR_FORMS

BELAY_C_IN_MEMORY(asc_duplicate, (half, bfloat16_t, float, int16_t, uint16_t, int32_t, uint32_t),
                  (__ubuf__ T * dst, AscendC::PrimT<T> value, uint8_t repeats, uint16_t dstBlock, uint16_t dstRepeat),
                  vector_dup(dst, value, repeats, dstBlock, 1, dstRepeat, 0))
BELAY_C_COUNT_AND_SYNC(asc_duplicate, (__ubuf__ T * dst, AscendC::PrimT<T> value), (dst, value), (1, 1, 8))

#define BELAY_BINARY_FORMS(name, builtin, types, To, From, counted)                                                  \
    BELAY_C_IN_MEMORY(name, types, (__ubuf__ To * dst, __ubuf__ From * src0, __ubuf__ From * src1, BELAY_C_STEPS_2), \
                      builtin(dst, src0, src1, BELAY_C_PASS_2))                                                      \
    counted(name, (__ubuf__ To * dst, __ubuf__ From * src0, __ubuf__ From * src1), (dst, src0, src1),                \
            (1, 1, 1, 1, device::kBlocksBeside<To, From>, device::kBlocksBeside<From, To>,                           \
             device::kBlocksBeside<From, To>))
#define BELAY_BINARY(name, builtin, types) BELAY_BINARY_FORMS(name, builtin, types, T, T, BELAY_C_COUNT_AND_SYNC)
BELAY_BINARY(asc_add, vadd, BELAY_NUMBERS)
BELAY_BINARY(asc_add_relu, vaddrelu, (half, float, int16_t))
BELAY_BINARY(asc_and, vand, BELAY_SHORTS)
BELAY_BINARY(asc_div, vdiv, BELAY_REALS)
BELAY_BINARY(asc_fma, vmla, BELAY_REALS)
BELAY_BINARY(asc_max, vmax, BELAY_NUMBERS)
BELAY_BINARY(asc_min, vmin, BELAY_NUMBERS)
BELAY_BINARY(asc_mul, vmul, BELAY_NUMBERS)
BELAY_BINARY(asc_mul_add, vmadd, BELAY_REALS)
BELAY_BINARY(asc_mul_add_relu, vmaddrelu, BELAY_REALS)
BELAY_BINARY(asc_or, vor, BELAY_SHORTS)
BELAY_BINARY(asc_select, vsel, BELAY_REALS)
BELAY_BINARY(asc_sub, vsub, BELAY_NUMBERS)
BELAY_BINARY(asc_sub_relu, vsubrelu, (half, float, int16_t))
#undef BELAY_BINARY

#define BELAY_MIXED(name, builtin, From, To, counted) BELAY_BINARY_FORMS(name, builtin, (void), To, From, counted)
BELAY_MIXED(asc_add_relu, vaddreluconv_f162s8, half, int8_t, BELAY_C_COUNT_AND_SYNC)
BELAY_MIXED(asc_add_relu, vaddreluconv_f322f16, float, half, BELAY_C_COUNT_AND_SYNC)
BELAY_MIXED(asc_add_relu, vaddreluconv_s162s8, int16_t, int8_t, BELAY_C_COUNT_AND_SYNC)
BELAY_MIXED(asc_sub_relu, vsubreluconv_f162s8, half, int8_t, BELAY_NEVER_WAITING)
BELAY_MIXED(asc_sub_relu, vsubreluconv_f322f16, float, half, BELAY_NEVER_WAITING)
BELAY_MIXED(asc_sub_relu, vsubreluconv_s162s8, int16_t, int8_t, BELAY_NEVER_WAITING)
BELAY_MIXED(asc_fma, vmla, half, float, BELAY_C_COUNT_AND_SYNC)
BELAY_MIXED(asc_mul_cast_half2int8, vmulconv_f162s8, half, int8_t, BELAY_C_COUNT_AND_SYNC)
BELAY_MIXED(asc_mul_cast_half2uint8, vmulconv_f162u8, half, uint8_t, BELAY_C_COUNT_AND_SYNC)
#undef BELAY_MIXED
#undef BELAY_BINARY_FORMS

#undef BELAY_NEVER_WAITING
#undef BELAY_INTEGERS
#undef BELAY_SHORTS
#undef BELAY_NUMBERS
#undef BELAY_REALS

void asc_set_mask_count();
void asc_set_mask_norm();
void asc_set_vector_mask(uint64_t high, uint64_t low);

}  // namespace belay::c_api
