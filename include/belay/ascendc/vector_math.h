// Element-wise arithmetic and logic. Each call has a form with a count, and most have one with a mask and strides.
#pragma once

#include "belay/ascendc/vector_precision.h"

namespace AscendC {

struct BinaryDefaultType {};

struct BinaryConfig {
    int8_t scalarTensorIndex = 1;  // which of two tensors stands for its first element
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG = {};

}  // namespace AscendC

namespace belay::device {

BELAY_ON_VECTOR void multiplyLong(const Operand& low, const Operand& high, const Operand& src0, const Operand& src1,
                                  uint32_t count);

template <typename T>
inline constexpr bool kIsLocalTensor = false;
template <typename T>
inline constexpr bool kIsLocalTensor<AscendC::LocalTensor<T>> = true;

template <typename T>
BELAY_INLINE void computeWithScalar(VectorOp op, VectorCall call, const Operand& dst,
                                    const AscendC::LocalTensor<T>& src, const AscendC::PrimT<T>& scalar) {
    call.scalar = scalarBits(scalar);
    compute(op, call, dst, src.operand());
}

// One of `left` and `right` is the vector. The other is a scalar, or a tensor that stands for its first element.
template <int scalarTensorIndex, typename Left, typename Right>
BELAY_INLINE void computeEitherSide(VectorOp op, VectorCall call, const Operand& dst, const Left& left,
                                    const Right& right) {
    static_assert(kIsLocalTensor<Left> || kIsLocalTensor<Right>, "one of the two sources must be a LocalTensor");
    static_assert(scalarTensorIndex == 0 || scalarTensorIndex == 1, "scalarTensorIndex must be 0 or 1");
    call.options.scalarFirst = !kIsLocalTensor<Left> || (kIsLocalTensor<Right> && scalarTensorIndex == 0);
    if constexpr (!kIsLocalTensor<Right>) {
        computeWithScalar(op, call, dst, left, static_cast<typename Left::PrimType>(right));
    } else if constexpr (!kIsLocalTensor<Left>) {
        computeWithScalar(op, call, dst, right, static_cast<typename Right::PrimType>(left));
    } else if constexpr (scalarTensorIndex == 0) {
        computeWithElement(op, call, dst, right.operand(), left.operand());
    } else {
        computeWithElement(op, call, dst, left.operand(), right.operand());
    }
}

}  // namespace belay::device

// Templates cannot make names, so each shape of call is a macro.

#define BELAY_UNARY(Name, defaults)                                                                                \
    template <typename T, const auto& config = defaults>                                                           \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {                  \
        using namespace belay::device;                                                                             \
        constexpr VectorOptions options = optionsOf(config);                                                       \
        compute(VectorOp::Name, {#Name, firstLanes(count), {}, options}, dst.operand(), src.operand());            \
    }                                                                                                              \
    template <typename T, bool isSetMask = true, const auto& config = defaults>                                    \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, belay::device::MaskArgument mask, \
                           uint8_t repeatTime, const UnaryRepeatParams& repeatParams) {                            \
        using namespace belay::device;                                                                             \
        const VectorCall call = strided(#Name, mask.repeated<T, isSetMask>(repeatTime), repeatParams);             \
        constexpr VectorOptions options = optionsOf(config);                                                       \
        compute(VectorOp::Name, with(options, call), dst.operand(), src.operand());                                \
    }

#define BELAY_BINARY(Name, op, defaults)                                                                               \
    template <typename T, const auto& config = defaults>                                                               \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,          \
                           int32_t count) {                                                                            \
        using namespace belay::device;                                                                                 \
        constexpr VectorOptions options = optionsOf(config);                                                           \
        compute(VectorOp::op, {#Name, firstLanes(count), {}, options}, dst.operand(), src0.operand(), src1.operand()); \
    }                                                                                                                  \
    template <typename T, bool isSetMask = true, const auto& config = defaults>                                        \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,          \
                           belay::device::MaskArgument mask, uint8_t repeatTime,                                       \
                           const BinaryRepeatParams& repeatParams) {                                                   \
        using namespace belay::device;                                                                                 \
        const VectorCall call = strided(#Name, mask.repeated<T, isSetMask>(repeatTime), repeatParams);                 \
        constexpr VectorOptions options = optionsOf(config);                                                           \
        compute(VectorOp::op, with(options, call), dst.operand(), src0.operand(), src1.operand());                     \
    }                                                                                                                  \
    /* Kernels take the address of this form. */                                                                       \
    template <typename T, bool isSetMask = true, const auto& config = defaults, typename Mask,                         \
              std::enable_if_t<std::is_same_v<Mask, uint64_t>, int> = 0>                                               \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,          \
                           Mask mask, uint8_t repeatTime, const BinaryRepeatParams& repeatParams) {                    \
        Name<T, isSetMask, config>(dst, src0, src1, belay::device::MaskArgument(mask), repeatTime, repeatParams);      \
    }

// The destination may have another type than the sources.
#define BELAY_MIXED_COUNTED(Name, op)                                                                         \
    template <typename T, typename U = T>                                                                     \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, \
                           int32_t count) {                                                                   \
        using namespace belay::device;                                                                        \
        compute(VectorOp::op, {#Name, firstLanes(count)}, dst.operand(), src0.operand(), src1.operand());     \
    }

#define BELAY_MIXED(Name)                                                                                          \
    BELAY_MIXED_COUNTED(Name, Name)                                                                                \
    template <typename T, typename U, bool isSetMask = true>                                                       \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,      \
                           belay::device::MaskArgument mask, uint8_t repeatTime,                                   \
                           const BinaryRepeatParams& repeatParams) {                                               \
        using namespace belay::device;                                                                             \
        compute(VectorOp::Name, strided(#Name, mask.repeated<WiderOf<T, U>, isSetMask>(repeatTime), repeatParams), \
                dst.operand(), src0.operand(), src1.operand());                                                    \
    }

// The variadic part is the template parameters before isSetMask: T, or T and the type of the scalar.
#define BELAY_SCALAR_LAST(Name, ...)                                                                               \
    template <__VA_ARGS__, bool isSetMask = true>                                                                  \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalarValue,             \
                           int32_t count) {                                                                        \
        using namespace belay::device;                                                                             \
        computeWithScalar(VectorOp::Name, {#Name, firstLanes<isSetMask>(count)}, dst.operand(), src, scalarValue); \
    }                                                                                                              \
    template <__VA_ARGS__, bool isSetMask = true>                                                                  \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalarValue,             \
                           belay::device::MaskArgument mask, uint8_t repeatTime,                                   \
                           const UnaryRepeatParams& repeatParams) {                                                \
        using namespace belay::device;                                                                             \
        computeWithScalar(VectorOp::Name, strided(#Name, mask.repeated<T, isSetMask>(repeatTime), repeatParams),   \
                          dst.operand(), src, scalarValue);                                                        \
    }

#define BELAY_WITH_SCALAR(Name)         \
    BELAY_SCALAR_LAST(Name, typename T) \
    BELAY_SCALAR_LAST(Name, typename T, typename Scalar)

// The scalar may come first, or be an element of a tensor.
#define BELAY_SCALAR_EITHER_SIDE(Name)                                                                                 \
    BELAY_SCALAR_LAST(Name, typename T, typename Scalar)                                                               \
    template <typename = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, \
              typename T, typename Left, typename Right>                                                               \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const Left& src0, const Right& src1, int32_t count) {            \
        using namespace belay::device;                                                                                 \
        computeEitherSide<config.scalarTensorIndex>(VectorOp::Name, {#Name, firstLanes<isSetMask>(count)},             \
                                                    dst.operand(), src0, src1);                                        \
    }                                                                                                                  \
    template <typename = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, \
              typename T, typename Left, typename Right>                                                               \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const Left& src0, const Right& src1,                             \
                           belay::device::MaskArgument mask, uint8_t repeatTime,                                       \
                           const UnaryRepeatParams& repeatParams) {                                                    \
        using namespace belay::device;                                                                                 \
        const VectorCall call = strided(#Name, mask.repeated<T, isSetMask>(repeatTime), repeatParams);                 \
        computeEitherSide<config.scalarTensorIndex>(VectorOp::Name, call, dst.operand(), src0, src1);                  \
    }

#define BELAY_MULS_CAST(Name)                                                                                      \
    template <typename = BinaryDefaultType, typename = BinaryDefaultType,                                          \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename T, typename Left, typename Right>       \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const Left& src0, const Right& src1, uint32_t count) {       \
        using namespace belay::device;                                                                             \
        computeEitherSide<config.scalarTensorIndex>(VectorOp::MulsCast, {#Name, firstLanes(count)}, dst.operand(), \
                                                    src0, src1);                                                   \
    }

namespace AscendC {

BELAY_UNARY(Abs, belay::device::kNoChoice)
BELAY_UNARY(Exp, DEFAULT_EXP_CONFIG)
BELAY_UNARY(Ln, DEFAULT_LN_CONFIG)
BELAY_UNARY(Not, belay::device::kNoChoice)
BELAY_UNARY(Reciprocal, DEFAULT_RECIPROCAL_CONFIG)
BELAY_UNARY(Relu, belay::device::kNoChoice)
BELAY_UNARY(Rsqrt, DEFAULT_RSQRT_CONFIG)
BELAY_UNARY(Sqrt, DEFAULT_SQRT_CONFIG)

BELAY_BINARY(Add, Add, belay::device::kNoChoice)
BELAY_BINARY(AddRelu, AddRelu, belay::device::kNoChoice)
BELAY_BINARY(And, And, belay::device::kNoChoice)
BELAY_BINARY(Div, Div, DEFAULT_DIV_CONFIG)
BELAY_BINARY(FusedMulAdd, FusedMulAdd, belay::device::kNoChoice)
BELAY_BINARY(FusedMulAddRelu, MulAddRelu, belay::device::kNoChoice)
BELAY_BINARY(Max, Max, belay::device::kNoChoice)
BELAY_BINARY(Min, Min, belay::device::kNoChoice)
BELAY_BINARY(Mul, Mul, belay::device::kNoChoice)
BELAY_BINARY(MulAddRelu, MulAddRelu, belay::device::kNoChoice)
BELAY_BINARY(Or, Or, belay::device::kNoChoice)
BELAY_BINARY(Sub, Sub, belay::device::kNoChoice)
BELAY_BINARY(SubRelu, SubRelu, belay::device::kNoChoice)

BELAY_MIXED(AddReluCast)
BELAY_MIXED(MulAddDst)
BELAY_MIXED(MulCast)
BELAY_MIXED(SubReluCast)
BELAY_MIXED_COUNTED(AbsSub, AbsSub)
BELAY_MIXED_COUNTED(ExpSub, ExpSub)
BELAY_MIXED_COUNTED(FusedAbsSub, AbsSub)
BELAY_MIXED_COUNTED(FusedExpSub, ExpSub)
BELAY_MIXED_COUNTED(Prelu, Prelu)

BELAY_WITH_SCALAR(LeakyRelu)
BELAY_WITH_SCALAR(ShiftLeft)
BELAY_WITH_SCALAR(ShiftRight)

BELAY_SCALAR_EITHER_SIDE(Adds)
BELAY_SCALAR_EITHER_SIDE(Ands)
BELAY_SCALAR_EITHER_SIDE(Divs)
BELAY_SCALAR_EITHER_SIDE(Maxs)
BELAY_SCALAR_EITHER_SIDE(Mins)
BELAY_SCALAR_EITHER_SIDE(Muls)
BELAY_SCALAR_EITHER_SIDE(Ors)
BELAY_SCALAR_EITHER_SIDE(Subs)

BELAY_MULS_CAST(FusedMulsCast)
BELAY_MULS_CAST(MulsCast)

template <typename T>
BELAY_INLINE void Neg(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    using namespace belay::device;
    compute(VectorOp::Neg, {"Neg", firstLanes(count)}, dst.operand(), src.operand());
}

// The magnitude of complex numbers.
template <typename T, typename U, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
BELAY_INLINE void Abs(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t count) {
    using namespace belay::device;
    compute(VectorOp::Abs, {"Abs", firstLanes(count)}, dst.operand(), src.operand());
}

template <typename T, typename U>
BELAY_INLINE void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, PrimT<U> scalarValue, int32_t count) {
    using namespace belay::device;
    computeWithScalar(VectorOp::Axpy, {"Axpy", firstLanes(count)}, dst.operand(), src, scalarValue);
}

template <typename T, typename U, bool isSetMask = true>
BELAY_INLINE void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, PrimT<U> scalarValue,
                       belay::device::MaskArgument mask, uint8_t repeatTime, const UnaryRepeatParams& repeatParams) {
    using namespace belay::device;
    const VectorCall call = strided("Axpy", mask.repeated<T, isSetMask>(repeatTime), repeatParams);
    computeWithScalar(VectorOp::Axpy, call, dst.operand(), src, scalarValue);
}

template <typename T, bool isSetMask = true>
BELAY_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalarValue,
                             belay::device::MaskArgument mask, uint8_t repeatTime,
                             const UnaryRepeatParams& repeatParams, bool roundEn) {
    using namespace belay::device;
    VectorCall call = strided("ShiftRight", mask.repeated<T, isSetMask>(repeatTime), repeatParams);
    call.options.roundsShift = roundEn;
    computeWithScalar(VectorOp::ShiftRight, call, dst.operand(), src, scalarValue);
}

template <typename T, typename Scalar, bool isSetMask = true>
BELAY_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalarValue,
                             belay::device::MaskArgument mask, uint8_t repeatTime,
                             const UnaryRepeatParams& repeatParams, bool roundEn) {
    ShiftRight<T, isSetMask>(dst, src, scalarValue, mask, repeatTime, repeatParams, roundEn);
}

template <typename T, typename U>
BELAY_INLINE void ShiftLeft(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1,
                            int32_t count) {
    using namespace belay::device;
    compute(VectorOp::ShiftLeftEach, {"ShiftLeft", firstLanes(count)}, dst.operand(), src0.operand(), src1.operand());
}

template <typename T, typename U>
BELAY_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1,
                             int32_t count) {
    using namespace belay::device;
    compute(VectorOp::ShiftRightEach, {"ShiftRight", firstLanes(count)}, dst.operand(), src0.operand(), src1.operand());
}

template <typename T, RoundMode roundMode>
BELAY_INLINE void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    static_assert(roundMode >= RoundMode::CAST_RINT && roundMode <= RoundMode::CAST_TRUNC,
                  "Truncate takes CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND or CAST_TRUNC");
    using namespace belay::device;
    compute(VectorOp::Truncate, {"Truncate", firstLanes(count), {}, {{}, roundMode}}, dst.operand(), src.operand());
}

// dst0 gets the low half of each product, and dst1 the high half.
template <typename T>
BELAY_INLINE void Mull(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                       const LocalTensor<T>& src1, uint32_t count) {
    belay::device::multiplyLong(dst0.operand(), dst1.operand(), src0.operand(), src1.operand(), count);
}

}  // namespace AscendC

#undef BELAY_UNARY
#undef BELAY_BINARY
#undef BELAY_MIXED_COUNTED
#undef BELAY_MIXED
#undef BELAY_SCALAR_LAST
#undef BELAY_WITH_SCALAR
#undef BELAY_SCALAR_EITHER_SIDE
#undef BELAY_MULS_CAST
