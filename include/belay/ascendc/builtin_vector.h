// The vector builtins of dav-2201. They take pointers into UB, and their lanes from the mask register.
#pragma once

#include "belay/ascendc/builtin.h"
#include "belay/ascendc/builtin_sort.h"
#include "belay/ascendc/vector_call.h"
#include "belay/ascendc/vector_reduce.h"
#include "belay/ascendc/vector_select.h"

namespace belay::device {

// Builtins take 4-bit elements through `void*`.
template <typename T>
using Pointee = std::conditional_t<std::is_same_v<T, AscendC::int4b_t>, void, T>;

struct BuiltinCall {
    const char* api;
    uint8_t repeats;
    Strides dst;
    Strides src0;
    Strides src1 = {};
};

BELAY_ON_VECTOR void computeBuiltin(VectorOp op, const BuiltinCall& call, TypedPointer dst, TypedPointer src,
                                    uint64_t scalar = 0, bool roundsShift = false);
BELAY_ON_VECTOR void computeBuiltin(VectorOp op, const BuiltinCall& call, TypedPointer dst, TypedPointer src0,
                                    TypedPointer src1);
BELAY_ON_VECTOR void narrowBuiltin(VectorOp op, const BuiltinCall& call, TypedPointer dst, TypedPointer src0,
                                   TypedPointer src1, bool secondHalf);
BELAY_ON_VECTOR void duplicateBuiltin(const BuiltinCall& call, TypedPointer dst, uint64_t scalar);
BELAY_ON_VECTOR void castBuiltin(AscendC::RoundMode mode, const BuiltinCall& call, TypedPointer dst, TypedPointer src);
BELAY_ON_VECTOR void dequantizeBuiltin(bool scalePerLane, bool secondHalf, const BuiltinCall& call, TypedPointer dst,
                                       TypedPointer src);
BELAY_ON_VECTOR void compareBuiltin(AscendC::CMPMODE mode, const BuiltinCall& call, TypedPointer src0,
                                    TypedPointer src1);
BELAY_ON_VECTOR void compareBuiltin(AscendC::CMPMODE mode, const BuiltinCall& call, const void* dst, TypedPointer src0,
                                    TypedPointer src1);
BELAY_ON_VECTOR void compareBuiltin(AscendC::CMPMODE mode, const BuiltinCall& call, const void* dst, TypedPointer src0,
                                    uint64_t scalar);
BELAY_ON_VECTOR void reduceBuiltin(const Reduction& how, TypedPointer dst, TypedPointer src, uint8_t repeats,
                                   bool intoRegister);

}  // namespace belay::device

namespace belay::builtin {

// The last parameters of the builtins with one source and with two, and the call that they describe.
#define BELAY_STEPS_1 uint8_t repeats, uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat
#define BELAY_STEPS_2                                                                                               \
    uint8_t repeats, uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat, uint8_t src0Repeat, \
        uint8_t src1Repeat
// clang-format off
#define BELAY_CALL_1(name) {#name, repeats, {dstBlock, dstRepeat}, {srcBlock, srcRepeat}}
#define BELAY_CALL_2(name) {#name, repeats, {dstBlock, dstRepeat}, {src0Block, src0Repeat}, {src1Block, src1Repeat}}
// clang-format on

#define BELAY_UNARY(name, op)                                                             \
    BELAY_INLINE void name(device::UbPointer dst, device::UbPointer src, BELAY_STEPS_1) { \
        device::computeBuiltin(device::VectorOp::op, BELAY_CALL_1(name), dst, src);       \
    }
BELAY_UNARY(vabs, Abs)
BELAY_UNARY(vexp, Exp)
BELAY_UNARY(vln, Ln)
BELAY_UNARY(vnot, Not)
BELAY_UNARY(vrec, Reciprocal)
BELAY_UNARY(vrelu, Relu)
BELAY_UNARY(vrsqrt, Rsqrt)
BELAY_UNARY(vsqrt, Sqrt)
#undef BELAY_UNARY

#define BELAY_WITH_SCALAR(name, op)                                                                                 \
    template <typename T>                                                                                           \
    BELAY_INLINE void name(device::UbPointer dst, const __ubuf__ T* src, AscendC::PrimT<T> scalar, BELAY_STEPS_1) { \
        device::computeBuiltin(device::VectorOp::op, BELAY_CALL_1(name), dst, src, device::scalarBits(scalar));     \
    }
BELAY_WITH_SCALAR(vadds, Adds)
BELAY_WITH_SCALAR(vaxpy, Axpy)
BELAY_WITH_SCALAR(vlrelu, LeakyRelu)
BELAY_WITH_SCALAR(vmaxs, Maxs)
BELAY_WITH_SCALAR(vmins, Mins)
BELAY_WITH_SCALAR(vmuls, Muls)
BELAY_WITH_SCALAR(vshl, ShiftLeft)
#undef BELAY_WITH_SCALAR

template <typename T>
BELAY_INLINE void vshr(device::UbPointer dst, const __ubuf__ T* src, AscendC::PrimT<T> places, BELAY_STEPS_1,
                       bool rounds = false) {
    device::computeBuiltin(device::VectorOp::ShiftRight, BELAY_CALL_1(vshr), dst, src, device::scalarBits(places),
                           rounds);
}

// There is no source for its strides to step through.
template <typename T>
BELAY_INLINE void vector_dup(__ubuf__ T* dst, AscendC::PrimT<T> scalar, BELAY_STEPS_1) {
    device::duplicateBuiltin(BELAY_CALL_1(vector_dup), dst, device::scalarBits(scalar));
}

#define BELAY_BINARY(name, op)                                                                                     \
    BELAY_INLINE void name(device::UbPointer dst, device::UbPointer src0, device::UbPointer src1, BELAY_STEPS_2) { \
        device::computeBuiltin(device::VectorOp::op, BELAY_CALL_2(name), dst, src0, src1);                         \
    }
BELAY_BINARY(vadd, Add)
BELAY_BINARY(vaddrelu, AddRelu)
BELAY_BINARY(vand, And)
BELAY_BINARY(vdiv, Div)
BELAY_BINARY(vmadd, FusedMulAdd)
BELAY_BINARY(vmaddrelu, MulAddRelu)
BELAY_BINARY(vmax, Max)
BELAY_BINARY(vmin, Min)
BELAY_BINARY(vmla, MulAddDst)
BELAY_BINARY(vmul, Mul)
BELAY_BINARY(vor, Or)
BELAY_BINARY(vsub, Sub)
BELAY_BINARY(vsubrelu, SubRelu)
#undef BELAY_BINARY

// These convert their results. Belay refuses `secondHalf`, which no library of the vendor's sets.
#define BELAY_NARROWING(name, op, From, To)                                                                       \
    BELAY_INLINE void name(__ubuf__ To* dst, const __ubuf__ From* src0, const __ubuf__ From* src1, BELAY_STEPS_2, \
                           bool secondHalf = false) {                                                             \
        device::narrowBuiltin(device::VectorOp::op, BELAY_CALL_2(name), dst, src0, src1, secondHalf);             \
    }
BELAY_NARROWING(vaddreluconv_f162s8, AddReluCast, half, int8_t)
BELAY_NARROWING(vaddreluconv_f322f16, AddReluCast, float, half)
BELAY_NARROWING(vaddreluconv_s162s8, AddReluCast, int16_t, int8_t)
BELAY_NARROWING(vsubreluconv_f162s8, SubReluCast, half, int8_t)
BELAY_NARROWING(vsubreluconv_f322f16, SubReluCast, float, half)
BELAY_NARROWING(vsubreluconv_s162s8, SubReluCast, int16_t, int8_t)
BELAY_NARROWING(vmulconv_f162s8, MulCast, half, int8_t)
BELAY_NARROWING(vmulconv_f162u8, MulCast, half, uint8_t)
#undef BELAY_NARROWING

// vconv_<from>2<to>, with a last letter for the rounding.
#define BELAY_CONVERSION(name, From, To, mode)                                                                  \
    BELAY_INLINE void name(__ubuf__ device::Pointee<To>* dst, const __ubuf__ device::Pointee<From>* src,        \
                           BELAY_STEPS_1) {                                                                     \
        device::castBuiltin(AscendC::RoundMode::mode, BELAY_CALL_1(name), static_cast<To*>(device::plain(dst)), \
                            static_cast<From*>(device::plain(src)));                                            \
    }
#define BELAY_PLAIN(name, From, To) BELAY_CONVERSION(name, From, To, CAST_NONE)
#define BELAY_ROUNDED(name, From, To)               \
    BELAY_CONVERSION(name##r, From, To, CAST_RINT)  \
    BELAY_CONVERSION(name##f, From, To, CAST_FLOOR) \
    BELAY_CONVERSION(name##c, From, To, CAST_CEIL)  \
    BELAY_CONVERSION(name##a, From, To, CAST_ROUND) \
    BELAY_CONVERSION(name##z, From, To, CAST_TRUNC)
#define BELAY_PLAIN_OR_ROUNDED(name, From, To) BELAY_PLAIN(name, From, To) BELAY_ROUNDED(name, From, To)
BELAY_PLAIN(vconv_bf162f32, bfloat16_t, float)
BELAY_PLAIN(vconv_deq, int32_t, half)
BELAY_PLAIN(vconv_f162f32, half, float)
BELAY_PLAIN(vconv_s162f32, int16_t, float)
BELAY_PLAIN(vconv_s322s16, int32_t, int16_t)
BELAY_PLAIN(vconv_s322s64, int32_t, int64_t)
BELAY_PLAIN(vconv_s42f16, AscendC::int4b_t, half)
BELAY_PLAIN(vconv_s642s32, int64_t, int32_t)
BELAY_PLAIN(vconv_s82f16, int8_t, half)
BELAY_PLAIN(vconv_u82f16, uint8_t, half)
BELAY_ROUNDED(vconv_bf162s32, bfloat16_t, int32_t)
BELAY_ROUNDED(vconv_f162s16, half, int16_t)
BELAY_ROUNDED(vconv_f162s32, half, int32_t)
BELAY_ROUNDED(vconv_f322bf16, float, bfloat16_t)
BELAY_ROUNDED(vconv_f322f32, float, float)
BELAY_ROUNDED(vconv_f322s16, float, int16_t)
BELAY_ROUNDED(vconv_f322s32, float, int32_t)
BELAY_ROUNDED(vconv_f322s64, float, int64_t)
BELAY_ROUNDED(vconv_s642f32, int64_t, float)
BELAY_PLAIN_OR_ROUNDED(vconv_f162s4, half, AscendC::int4b_t)
BELAY_PLAIN_OR_ROUNDED(vconv_f162s8, half, int8_t)
BELAY_PLAIN_OR_ROUNDED(vconv_f162u8, half, uint8_t)
BELAY_PLAIN_OR_ROUNDED(vconv_f322f16, float, half)
BELAY_PLAIN_OR_ROUNDED(vconv_s162f16, int16_t, half)
BELAY_PLAIN_OR_ROUNDED(vconv_s322f32, int32_t, float)
BELAY_CONVERSION(vconv_f322f16o, float, half, CAST_ODD)
#undef BELAY_PLAIN_OR_ROUNDED
#undef BELAY_ROUNDED
#undef BELAY_PLAIN
#undef BELAY_CONVERSION

// These write the upper or the lower half of each block. Like vconv_deq, they apply the scale register, which for
// the last two holds the number of the block where 16 scales lie.
#define BELAY_QUANTIZING(name, scalePerLane, secondHalf)                                        \
    BELAY_INLINE void name(device::UbPointer dst, const __ubuf__ int16_t* src, BELAY_STEPS_1) { \
        device::dequantizeBuiltin(scalePerLane, secondHalf, BELAY_CALL_1(name), dst, src);      \
    }
BELAY_QUANTIZING(vconv_deqs162b8h, false, true)
BELAY_QUANTIZING(vconv_deqs162b8l, false, false)
BELAY_QUANTIZING(vconv_vdeqs162b8h, true, true)
BELAY_QUANTIZING(vconv_vdeqs162b8l, true, false)
#undef BELAY_QUANTIZING
void set_deqscale(uint64_t bits);
BELAY_INLINE void set_deqscale(half scale) { set_deqscale(device::scalarBits(scale)); }

// Into the compare register, into UB, and into UB against a scalar. The bits are packed, whatever dst's strides.
#define BELAY_COMPARISONS(suffix, mode)                                                                        \
    BELAY_INLINE void vcmp_##suffix(device::UbPointer src0, device::UbPointer src1, BELAY_STEPS_2) {           \
        device::compareBuiltin(AscendC::CMPMODE::mode, BELAY_CALL_2(vcmp_##suffix), src0, src1);               \
    }                                                                                                          \
    BELAY_INLINE void vcmpv_##suffix(device::UbPointer dst, device::UbPointer src0, device::UbPointer src1,    \
                                     BELAY_STEPS_2) {                                                          \
        device::compareBuiltin(AscendC::CMPMODE::mode, BELAY_CALL_2(vcmpv_##suffix), dst.address, src0, src1); \
    }                                                                                                          \
    template <typename T>                                                                                      \
    BELAY_INLINE void vcmpvs_##suffix(device::UbPointer dst, const __ubuf__ T* src, AscendC::PrimT<T> scalar,  \
                                      BELAY_STEPS_1) {                                                         \
        device::compareBuiltin(AscendC::CMPMODE::mode, BELAY_CALL_1(vcmpvs_##suffix), dst.address, src,        \
                               device::scalarBits(scalar));                                                    \
    }
BELAY_COMPARISONS(eq, EQ)
BELAY_COMPARISONS(ne, NE)
BELAY_COMPARISONS(lt, LT)
BELAY_COMPARISONS(le, LE)
BELAY_COMPARISONS(gt, GT)
BELAY_COMPARISONS(ge, GE)
#undef BELAY_COMPARISONS

BELAY_ON_VECTOR void set_cmpmask(device::UbPointer src);
BELAY_ON_VECTOR void get_cmpmask(device::UbPointer dst);
// mode is a SELMODE. With a scalar in the compare register, src1 points to the bits.
BELAY_ON_VECTOR void vsel(device::UbPointer dst, device::UbPointer src0, device::UbPointer src1, BELAY_STEPS_2,
                          uint8_t mode = 0);

#undef BELAY_CALL_1
#undef BELAY_CALL_2
#undef BELAY_STEPS_1
#undef BELAY_STEPS_2

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

#define BELAY_REDUCTION(name, type, group, order, intoRegister, ...)                                              \
    BELAY_INLINE void name(device::UbPointer dst, device::UbPointer src, uint8_t repeats, uint16_t dstRepeat,     \
                           uint16_t srcBlock, __VA_ARGS__) {                                                      \
        device::reduceBuiltin({#name, AscendC::ReduceType::type, device::ReduceGroup::group, dstRepeat, srcBlock, \
                               srcRepeat, static_cast<AscendC::ReduceOrder>(order)},                              \
                              dst, src, repeats, intoRegister);                                                   \
    }
BELAY_REDUCTION(vcadd, SUM, Repeat, VALUE_INDEX, intoRegister, uint16_t srcRepeat, bool intoRegister)
BELAY_REDUCTION(vcmax, MAX, Repeat, order, false, uint16_t srcRepeat, Order_t order)
BELAY_REDUCTION(vcmin, MIN, Repeat, order, false, uint16_t srcRepeat, Order_t order)
BELAY_REDUCTION(vcgadd, SUM, Block, VALUE_INDEX, false, uint16_t srcRepeat)
BELAY_REDUCTION(vcgmax, MAX, Block, VALUE_INDEX, false, uint16_t srcRepeat)
BELAY_REDUCTION(vcgmin, MIN, Block, VALUE_INDEX, false, uint16_t srcRepeat)
BELAY_REDUCTION(vcpadd, SUM, Pair, VALUE_INDEX, false, uint16_t srcRepeat)
#undef BELAY_REDUCTION

BELAY_INLINE int64_t get_acc_val() { return static_cast<int64_t>(device::sumRegister("get_acc_val")); }
BELAY_INLINE int64_t get_max_min_cnt() { return static_cast<int64_t>(device::extremeRegister("get_max_min_cnt")); }

// The offsets are bytes from `base`, an address in UB.
BELAY_ON_VECTOR void vgather(device::UbPointer dst, device::UbPointer offsets, uint32_t base, uint16_t dstRepeat,
                             uint8_t repeats);
BELAY_ON_VECTOR void vgatherb(device::UbPointer dst, device::UbPointer offsets, uint32_t base, uint16_t dstRepeat,
                              uint8_t dstBlock, uint8_t repeats);
BELAY_ON_VECTOR void vbrcb(device::UbPointer dst, device::UbPointer src, uint16_t dstBlock, uint16_t dstRepeat,
                           uint8_t repeats);
BELAY_ON_VECTOR void vcopy(device::UbPointer dst, device::UbPointer src, uint8_t repeats, uint16_t dstBlock,
                           uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat);
// Pattern 0 keeps the elements whose bit in src1 is set. The others are the built-in patterns of GatherMask.
BELAY_ON_VECTOR void vreducev2(device::UbPointer dst, device::UbPointer src0, device::UbPointer src1, uint16_t repeats,
                               uint8_t src0Block, uint8_t pattern, uint16_t src0Repeat, uint8_t src1Repeat);
// The earlier form. Its results are packed, so dst's strides must be 1 and 8.
BELAY_ON_VECTOR void vreduce(device::UbPointer dst, device::UbPointer src0, device::UbPointer src1, uint8_t repeats,
                             uint8_t dstBlock, uint8_t src0Block, uint8_t pattern, uint8_t dstRepeat,
                             uint8_t src0Repeat, uint8_t src1Repeat);
int64_t get_rsvd_cnt();

}  // namespace belay::builtin
