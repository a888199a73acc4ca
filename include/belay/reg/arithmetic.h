// Lane-by-lane arithmetic, comparisons and conversions on registers.
#pragma once

#include "belay/reg/call.h"

namespace belay::device {

template <typename U>
BELAY_INLINE void computeWithCarry(RegisterOp op, vector_bool& carry, U& dst, const U& src0, const U& src1,
                                   const vector_bool* carryIn, const vector_bool& mask) {
    compute({op, kShapeOf<U>, kShapeOf<U>, {}, {&dst, &carry}, {&src0, &src1}, &mask, 0, carryIn});
}

}  // namespace belay::device

namespace AscendC::Reg {

// Mode is MaskMergeMode, or `auto` for the calls that also take a pointer to their SpecificMode.
#define BELAY_REG_UNARY(name, Mode)                                                     \
    template <typename T = DefaultType, Mode mode = MaskMergeMode::ZEROING, typename U, \
              belay::device::IfRegister<U, T> = 0>                                      \
    BELAY_INLINE void name(U& dstReg, U& srcReg, MaskReg& mask) {                       \
        using namespace belay::device;                                                  \
        computeInto(RegisterOp::name, merging(mode), dstReg, &srcReg, nullptr, &mask);  \
    }
#define BELAY_REG_BINARY(name, Mode)                                                     \
    template <typename T = DefaultType, Mode mode = MaskMergeMode::ZEROING, typename U,  \
              belay::device::IfRegister<U, T> = 0>                                       \
    BELAY_INLINE void name(U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask) {           \
        using namespace belay::device;                                                   \
        computeInto(RegisterOp::name, merging(mode), dstReg, &srcReg0, &srcReg1, &mask); \
    }
#define BELAY_REG_SCALAR(name, op, bits)                                                                     \
    template <typename T = DefaultType, typename U, MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, \
              belay::device::IfRegister<S, T> = 0>                                                           \
    BELAY_INLINE void name(S& dstReg, S& srcReg, U scalarValue, MaskReg& mask) {                             \
        using namespace belay::device;                                                                       \
        computeInto(RegisterOp::op, merging(mode), dstReg, &srcReg, nullptr, &mask, bits(scalarValue));      \
    }
#define BELAY_REG_SHIFT(name)                                                                                  \
    template <typename T = DefaultType, typename U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, \
              typename S, typename V, belay::device::IfRegister<S, T> = 0>                                     \
    BELAY_INLINE void name(S& dstReg, S& srcReg0, V& srcReg1, MaskReg& mask) {                                 \
        using namespace belay::device;                                                                         \
        static_assert(sizeof(S) == sizeof(V) && sizeof(typename S::ActualT) == sizeof(typename V::ActualT));   \
        computeInto(RegisterOp::name##Each, merging(mode), dstReg, &srcReg0, &srcReg1, &mask);                 \
    }
#define BELAY_REG_CARRY(name, withCarry)                                                                               \
    template <typename T = DefaultType, typename U, belay::device::IfRegister<U, T> = 0>                               \
    BELAY_INLINE void name(MaskReg& carry, U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask) {                         \
        using namespace belay::device;                                                                                 \
        computeWithCarry(RegisterOp::name##Carry, carry, dstReg, srcReg0, srcReg1, nullptr, mask);                     \
    }                                                                                                                  \
    template <typename T = DefaultType, typename U, belay::device::IfRegister<U, T> = 0>                               \
    BELAY_INLINE void withCarry(MaskReg& carry, U& dstReg, U& srcReg0, U& srcReg1, MaskReg& carrySrc, MaskReg& mask) { \
        using namespace belay::device;                                                                                 \
        computeWithCarry(RegisterOp::withCarry, carry, dstReg, srcReg0, srcReg1, &carrySrc, mask);                     \
    }

BELAY_REG_UNARY(Abs, MaskMergeMode)
BELAY_REG_UNARY(Neg, MaskMergeMode)
BELAY_REG_UNARY(Not, MaskMergeMode)
BELAY_REG_UNARY(Relu, MaskMergeMode)
BELAY_REG_UNARY(Exp, auto)
BELAY_REG_UNARY(Ln, auto)
BELAY_REG_UNARY(Log, auto)
BELAY_REG_UNARY(Log2, auto)
BELAY_REG_UNARY(Log10, auto)
BELAY_REG_UNARY(Sqrt, auto)

BELAY_REG_BINARY(AbsSub, MaskMergeMode)
BELAY_REG_BINARY(Add, MaskMergeMode)
BELAY_REG_BINARY(And, MaskMergeMode)
BELAY_REG_BINARY(Div, auto)
BELAY_REG_BINARY(Max, MaskMergeMode)
BELAY_REG_BINARY(Min, MaskMergeMode)
BELAY_REG_BINARY(Mul, MaskMergeMode)
BELAY_REG_BINARY(MulAddDst, MaskMergeMode)
BELAY_REG_BINARY(MulDstAdd, MaskMergeMode)
BELAY_REG_BINARY(Or, MaskMergeMode)
BELAY_REG_BINARY(Prelu, MaskMergeMode)
BELAY_REG_BINARY(Sub, MaskMergeMode)
BELAY_REG_BINARY(Xor, MaskMergeMode)

BELAY_REG_SCALAR(Adds, Adds, elementBits<S>)
BELAY_REG_SCALAR(Axpy, Axpy, elementBits<S>)
BELAY_REG_SCALAR(LeakyRelu, LeakyRelu, elementBits<S>)
BELAY_REG_SCALAR(Maxs, Maxs, elementBits<S>)
BELAY_REG_SCALAR(Mins, Mins, elementBits<S>)
BELAY_REG_SCALAR(Muls, Muls, elementBits<S>)
BELAY_REG_SCALAR(ShiftLefts, ShiftLeft, static_cast<uint16_t>)
BELAY_REG_SCALAR(ShiftRights, ShiftRight, static_cast<uint16_t>)

BELAY_REG_SHIFT(ShiftLeft)
BELAY_REG_SHIFT(ShiftRight)
BELAY_REG_CARRY(Add, AddC)
BELAY_REG_CARRY(Sub, SubC)

#undef BELAY_REG_CARRY
#undef BELAY_REG_SHIFT
#undef BELAY_REG_SCALAR
#undef BELAY_REG_BINARY
#undef BELAY_REG_UNARY

// The modulus of a complex number.
template <typename T = DefaultType, typename U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename S,
          typename V, std::enable_if_t<std::is_same_v<typename S::ActualT, typename V::ActualT::EleType>, int> = 0>
BELAY_INLINE void Abs(S& dstReg, V& srcReg, MaskReg& mask) {
    using namespace belay::device;
    computeInto(RegisterOp::Abs, merging(mode), dstReg, &srcReg, nullptr, &mask);
}

template <typename T = DefaultType, typename U, belay::device::IfRegister<U, T> = 0>
BELAY_INLINE void Mull(U& dstReg0, U& dstReg1, U& srcReg0, U& srcReg1, MaskReg& mask) {
    using namespace belay::device;
    compute({RegisterOp::Mull, kShapeOf<U>, kShapeOf<U>, {}, {&dstReg0, &dstReg1}, {&srcReg0, &srcReg1}, &mask, 0});
}

template <typename T = DefaultType, RoundMode roundMode = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, belay::device::IfRegister<S, T> = 0>
BELAY_INLINE void Truncate(S& dstReg, S& srcReg, MaskReg& mask) {
    using namespace belay::device;
    computeInto(RegisterOp::Truncate, merging(mode, modes(roundMode)), dstReg, &srcReg, nullptr, &mask);
}

template <typename T = DefaultType, typename U = DefaultType, const CastTrait& trait = castTrait, typename S,
          typename V, belay::device::IfRegister<S, T> = 0, belay::device::IfRegister<V, U> = 0>
BELAY_INLINE void Cast(S& dstReg, V& srcReg, MaskReg& mask) {
    using namespace belay::device;
    computeInto(RegisterOp::Cast, merging(trait.mrgMode, modes(trait.roundMode, trait.layoutMode)), dstReg, &srcReg,
                nullptr, &mask, trait.satMode == SatMode::SAT);
}

template <typename T = DefaultType, typename U = DefaultType, RegLayout layout = RegLayout::ZERO,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V, belay::device::IfRegister<S, T> = 0>
BELAY_INLINE void ExpSub(S& dstReg, V& srcReg0, V& srcReg1, MaskReg& mask) {
    using namespace belay::device;
    computeInto(RegisterOp::ExpSub, merging(mode, modes(0, layout)), dstReg, &srcReg0, &srcReg1, &mask);
}

template <typename T0 = DefaultType, typename T1 = DefaultType, typename T2, RegLayout layout = RegLayout::ZERO,
          typename T3, typename T4, belay::device::IfRegister<T3, T0> = 0>
BELAY_INLINE void MulsCast(T3& dstReg, T4& srcReg, T2 scalarValue, MaskReg& mask) {
    using namespace belay::device;
    computeInto(RegisterOp::MulsCast, modes(0, layout), dstReg, &srcReg, nullptr, &mask, elementBits<T4>(scalarValue));
}

template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U, belay::device::IfRegister<U, T> = 0>
BELAY_INLINE void Compare(MaskReg& dst, U& srcReg0, U& srcReg1, MaskReg& mask) {
    using namespace belay::device;
    computeInto(RegisterOp::Compare, modes(mode), dst, &srcReg0, &srcReg1, &mask);
}

template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U, typename S,
          belay::device::IfRegister<U, T> = 0>
BELAY_INLINE void Compares(MaskReg& dst, U& srcReg, S scalarValue, MaskReg& mask) {
    using namespace belay::device;
    computeInto(RegisterOp::Compares, modes(mode), dst, &srcReg, nullptr, &mask, elementBits<U>(scalarValue));
}

}  // namespace AscendC::Reg
