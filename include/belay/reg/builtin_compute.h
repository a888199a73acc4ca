// The builtins of dav-3510 that compute on registers and masks.
#pragma once

#include "belay/reg/builtin_modes.h"

namespace belay::device {

// The modes of a conversion, which each pair of types lists in an order of its own.
struct ConversionModes {
    constexpr void take(AscendC::RoundMode mode) { options.mode = static_cast<uint8_t>(mode); }
    constexpr void take(AscendC::Reg::RegLayout part) { options.layout = static_cast<uint8_t>(part); }
    constexpr void take(AscendC::Reg::MaskMergeMode mode) { options = merging(mode, options); }
    constexpr void take(AscendC::Reg::SatMode mode) { saturates = mode == AscendC::Reg::SatMode::SAT; }

    RegisterOptions options;
    bool saturates = false;
};

template <typename D, typename S, typename... Modes>
BELAY_INLINE void convertStep(const char* api, D& dst, const S& src, const vector_bool& mask, Modes... given) {
    ConversionModes modes;
    (modes.take(given), ...);
    step<RegisterOp::Cast>(api, modes.options, dst, &src, nullptr, &mask, modes.saturates);
}

// The vendor's library makes its arithmetic on 64 bits and on complex numbers out of narrower instructions.
template <typename R>
using IfArithmetic = std::enable_if_t<sizeof(LaneOf<R>) <= 4 && kOneShape<R>.type != ElementType::Complex32, int>;

}  // namespace belay::device

namespace belay::builtin {

#define BELAY_ON_LANES(name)                           \
    template <typename R, device::IfArithmetic<R> = 0> \
    BELAY_REG_CALL void name
#define BELAY_ON_TWO_TYPES(name)                                                        \
    template <typename R, typename S, device::IfVector<R> = 0, device::IfVector<S> = 0> \
    BELAY_REG_CALL void name
#define BELAY_SOURCE const device::VectorOf<R>&
#define BELAY_MASKED const vector_bool &mask, AscendC::Reg::MaskMergeMode mode = MODE_UNKNOWN
#define BELAY_STEP(op) device::step<device::RegisterOp::op>

#define BELAY_UNARY(name, op)                                                    \
    BELAY_ON_LANES(name)(R & dst, BELAY_SOURCE src, BELAY_MASKED) {              \
        BELAY_STEP(op)(#name, device::merging(mode), dst, &src, nullptr, &mask); \
    }
#define BELAY_BINARY(name, op)                                                          \
    BELAY_ON_LANES(name)(R & dst, BELAY_SOURCE src0, BELAY_SOURCE src1, BELAY_MASKED) { \
        BELAY_STEP(op)(#name, device::merging(mode), dst, &src0, &src1, &mask);         \
    }
#define BELAY_WITH_SCALAR(name, op, Scalar)                                                                  \
    BELAY_ON_LANES(name)(R & dst, BELAY_SOURCE src, Scalar scalar, BELAY_MASKED) {                           \
        BELAY_STEP(op)(#name, device::merging(mode), dst, &src, nullptr, &mask, device::scalarBits(scalar)); \
    }
#define BELAY_SHIFT(name, op)                                                                                        \
    BELAY_ON_LANES(name)                                                                                             \
    (R & dst, BELAY_SOURCE src, const device::Vector<std::make_signed_t<device::LaneOf<R>>>& places, BELAY_MASKED) { \
        BELAY_STEP(op)(#name, device::merging(mode), dst, &src, &places, &mask);                                     \
    }
#define BELAY_SUM(name, op)                                                      \
    BELAY_ON_TWO_TYPES(name)(R & dst, const S& src, BELAY_MASKED) {              \
        BELAY_STEP(op)(#name, device::merging(mode), dst, &src, nullptr, &mask); \
    }
#define BELAY_CARRY(name, op, opWithCarry)                                                           \
    BELAY_ON_LANES(name)                                                                             \
    (vector_bool & carry, R & dst, BELAY_SOURCE src0, BELAY_SOURCE src1, const vector_bool& mask) {  \
        BELAY_STEP(op)(#name, {}, dst, &src0, &src1, &mask, 0, &carry);                              \
    }                                                                                                \
    BELAY_ON_LANES(name##s)                                                                          \
    (vector_bool & carry, R & dst, BELAY_SOURCE src0, BELAY_SOURCE src1, const vector_bool& carryIn, \
     const vector_bool& mask) {                                                                      \
        BELAY_STEP(opWithCarry)(#name "s", {}, dst, &src0, &src1, &mask, 0, &carry, &carryIn);       \
    }
#define BELAY_COMPARISONS(suffix, test)                                                                           \
    BELAY_ON_LANES(vcmp_##suffix)(vector_bool & dst, const R& src0, BELAY_SOURCE src1, const vector_bool& mask) { \
        BELAY_STEP(Compare)("vcmp_" #suffix, device::modes(AscendC::CMPMODE::test), dst, &src0, &src1, &mask);    \
    }                                                                                                             \
    BELAY_ON_LANES(vcmps_##suffix)                                                                                \
    (vector_bool & dst, const R& src, device::LaneOf<R> scalar, const vector_bool& mask) {                        \
        BELAY_STEP(Compares)                                                                                      \
        ("vcmps_" #suffix, device::modes(AscendC::CMPMODE::test), dst, &src, nullptr, &mask,                      \
         device::scalarBits(scalar));                                                                             \
    }
#define BELAY_SHUFFLE(name, op)                                                                        \
    BELAY_ON_LANES(name)(R & dst0, device::VectorOf<R> & dst1, BELAY_SOURCE src0, BELAY_SOURCE src1) { \
        BELAY_STEP(op)(#name, {}, dst0, &src0, &src1, nullptr, 0, &dst1);                              \
    }
#define BELAY_HISTOGRAM(name, type)                                                                 \
    BELAY_REG_CALL void name(vector_u16& dst, const vector_u8& src, const vector_bool& mask,        \
                             AscendC::Reg::HistogramsBinType bin) {                                 \
        BELAY_STEP(Histograms)                                                                      \
        (#name, device::modes(bin, AscendC::Reg::HistogramsType::type), dst, &src, nullptr, &mask); \
    }
#define BELAY_CONVERSION(name, To, From)                                                          \
    template <typename... Modes>                                                                  \
    BELAY_REG_CALL void name(To& dst, const From& src, const vector_bool& mask, Modes... modes) { \
        device::convertStep(#name, dst, src, mask, modes...);                                     \
    }

BELAY_UNARY(vabs, Abs)
BELAY_UNARY(vexp, Exp)
BELAY_UNARY(vln, Ln)
BELAY_UNARY(vneg, Neg)
BELAY_UNARY(vnot, Not)
BELAY_UNARY(vrelu, Relu)
BELAY_UNARY(vsqrt, Sqrt)
BELAY_UNARY(vmov, Move)
BELAY_UNARY(vcmax, ReduceMax)
BELAY_UNARY(vcmin, ReduceMin)
BELAY_UNARY(vcgmax, BlockMax)
BELAY_UNARY(vcgmin, BlockMin)
BELAY_UNARY(vcpadd, PairSum)
BELAY_SUM(vcadd, ReduceSum)
BELAY_SUM(vcgadd, BlockSum)

BELAY_BINARY(vabsdif, AbsSub)
BELAY_BINARY(vadd, Add)
BELAY_BINARY(vand, And)
BELAY_BINARY(vdiv, Div)
BELAY_BINARY(vmadd, MulDstAdd)
BELAY_BINARY(vmax, Max)
BELAY_BINARY(vmin, Min)
BELAY_BINARY(vmul, Mul)
BELAY_BINARY(vmula, MulAddDst)
BELAY_BINARY(vor, Or)
BELAY_BINARY(vprelu, Prelu)
BELAY_BINARY(vsub, Sub)
BELAY_BINARY(vxor, Xor)

BELAY_WITH_SCALAR(vadds, Adds, device::LaneOf<R>)
BELAY_WITH_SCALAR(vaxpy, Axpy, device::LaneOf<R>)
BELAY_WITH_SCALAR(vlrelu, LeakyRelu, device::LaneOf<R>)
BELAY_WITH_SCALAR(vmaxs, Maxs, device::LaneOf<R>)
BELAY_WITH_SCALAR(vmins, Mins, device::LaneOf<R>)
BELAY_WITH_SCALAR(vmuls, Muls, device::LaneOf<R>)
BELAY_WITH_SCALAR(vshls, ShiftLeft, int16_t)
BELAY_WITH_SCALAR(vshrs, ShiftRight, int16_t)
BELAY_SHIFT(vshl, ShiftLeftEach)
BELAY_SHIFT(vshr, ShiftRightEach)
BELAY_CARRY(vaddc, AddCarry, AddC)
BELAY_CARRY(vsubc, SubCarry, SubC)

BELAY_COMPARISONS(eq, EQ)
BELAY_COMPARISONS(ne, NE)
BELAY_COMPARISONS(lt, LT)
BELAY_COMPARISONS(le, LE)
BELAY_COMPARISONS(gt, GT)
BELAY_COMPARISONS(ge, GE)

BELAY_SHUFFLE(vintlv, Interleave)
BELAY_SHUFFLE(vdintlv, DeInterleave)
BELAY_HISTOGRAM(dhistv2, FREQUENCY)
BELAY_HISTOGRAM(chistv2, ACCUMULATE)

BELAY_CONVERSION(vcvt_f162s4, vector_s4x2, vector_f16)
BELAY_CONVERSION(vcvt_s162s4, vector_s4x2, vector_s16)
BELAY_CONVERSION(vcvt_s42bf16, vector_bf16, vector_s4x2)
BELAY_CONVERSION(vcvt_s42f16, vector_f16, vector_s4x2)
BELAY_CONVERSION(vcvt_s42s16, vector_s16, vector_s4x2)

template <typename R, typename S, typename... Modes, device::IfVector<R> = 0, device::IfVector<S> = 0>
BELAY_REG_CALL void vcvt(R& dst, const S& src, const vector_bool& mask, Modes... modes) {
    device::convertStep("vcvt", dst, src, mask, modes...);
}

// clang-format off
BELAY_ON_LANES(vtrc)(R& dst, BELAY_SOURCE src, AscendC::RoundMode rounding, BELAY_MASKED) {
    BELAY_STEP(Truncate)("vtrc", device::merging(mode, device::modes(rounding)), dst, &src, nullptr, &mask);
}
BELAY_ON_LANES(vexpdif)(vector_f32& dst, const R& src0, BELAY_SOURCE src1, const vector_bool& mask,
                        AscendC::Reg::RegLayout part) {
    BELAY_STEP(ExpSub)("vexpdif", device::modes(0, part), dst, &src0, &src1, &mask);
}
BELAY_REG_CALL void vmulscvt(vector_f16& dst, const vector_f32& src, float scalar, const vector_bool& mask,
                             AscendC::Reg::RegLayout part) {
    BELAY_STEP(MulsCast)("vmulscvt", device::modes(0, part), dst, &src, nullptr, &mask, device::scalarBits(scalar));
}
BELAY_ON_LANES(vmull)(R& low, device::VectorOf<R>& high, BELAY_SOURCE src0, BELAY_SOURCE src1,
                      const vector_bool& mask) {
    BELAY_STEP(Mull)("vmull", {}, low, &src0, &src1, &mask, 0, &high);
}

BELAY_ON_LANES(vmov)(R& dst, BELAY_SOURCE src) { BELAY_STEP(Move)("vmov", {}, dst, &src, nullptr, nullptr); }
BELAY_ON_LANES(vsel)(R& dst, BELAY_SOURCE on, BELAY_SOURCE off, const vector_bool& mask) {
    BELAY_STEP(Select)("vsel", {}, dst, &on, &off, &mask);
}
BELAY_ON_LANES(vbr)(R& dst, device::LaneOf<R> scalar) {
    BELAY_STEP(Duplicate)("vbr", {}, dst, device::kNoSource<R>, nullptr, nullptr, device::scalarBits(scalar));
}
BELAY_ON_LANES(vdup)(R& dst, device::LaneOf<R> scalar, BELAY_MASKED) {
    BELAY_STEP(Duplicate)("vdup", device::merging(mode), dst, device::kNoSource<R>, nullptr, &mask,
                          device::scalarBits(scalar));
}
BELAY_ON_LANES(vdup)(R& dst, BELAY_SOURCE src, const vector_bool& mask, device::HighLowPart lane,
                     AscendC::Reg::MaskMergeMode mode = MODE_UNKNOWN) {
    BELAY_STEP(Duplicate)("vdup", device::merging(mode, device::modes(lane)), dst, &src, nullptr, &mask);
}
BELAY_ON_LANES(vci)(R& dst, device::LaneOf<R> first, AscendC::Reg::IndexOrder order = INC_ORDER) {
    BELAY_STEP(Arange)("vci", device::modes(order), dst, device::kNoSource<R>, nullptr, nullptr,
                       device::scalarBits(first));
}
BELAY_ON_TWO_TYPES(vselr)(R& dst, BELAY_SOURCE src, const S& index) {
    static_assert(sizeof(device::LaneOf<R>) == sizeof(device::LaneOf<S>), "indices are as wide as the elements");
    BELAY_STEP(Permute)("vselr", {}, dst, &src, &index, nullptr);
}
BELAY_ON_LANES(vsqz)(R& dst, BELAY_SOURCE src, const vector_bool& mask,
                     AscendC::Reg::GatherMaskMode counts = MODE_NO_STORED) {
    BELAY_STEP(Squeeze)("vsqz", device::modes(counts), dst, &src, nullptr, &mask);
}
BELAY_ON_LANES(vusqz)(R& dst, const vector_bool& mask) {
    BELAY_STEP(Unsqueeze)("vusqz", {}, dst, device::kNoSource<R>, nullptr, &mask);
}
BELAY_ON_TWO_TYPES(vpack)(R& dst, const S& src, device::HighLowPart part,
                          AscendC::Reg::MaskMergeMode mode = MODE_UNKNOWN) {
    BELAY_STEP(Pack)("vpack", device::merging(mode, device::modes(part)), dst, &src, nullptr, nullptr);
}
BELAY_ON_TWO_TYPES(vunpack)(R& dst, const S& src, device::HighLowPart part) {
    BELAY_STEP(UnPack)("vunpack", device::modes(part), dst, &src, nullptr, nullptr);
}
BELAY_ON_LANES(movvp)(vector_bool& dst, const R& src, int16_t part) {
    BELAY_STEP(MaskFromRegister)("movvp", {}, dst, &src, nullptr, nullptr, part);
}
// clang-format on

#define BELAY_MASK_UNARY(name, op)                                                                \
    BELAY_REG_CALL void name(vector_bool& dst, const vector_bool& src, const vector_bool& mask) { \
        BELAY_STEP(op)(#name, {}, dst, &src, nullptr, &mask);                                     \
    }
#define BELAY_MASK_BINARY(name, op)                                                              \
    BELAY_REG_CALL void name(vector_bool& dst, const vector_bool& src0, const vector_bool& src1, \
                             const vector_bool& mask) {                                          \
        BELAY_STEP(op)(#name, {}, dst, &src0, &src1, &mask);                                     \
    }
#define BELAY_MASK_RESIZE(name, op)                                                                \
    BELAY_REG_CALL void name(vector_bool& dst, const vector_bool& src, device::HighLowPart part) { \
        BELAY_STEP(op)(#name, device::modes(part), dst, &src, nullptr, nullptr);                   \
    }
#define BELAY_MASK_SHUFFLE(name, op, T)                                                                                \
    BELAY_REG_CALL void name(vector_bool& dst0, vector_bool& dst1, const vector_bool& src0, const vector_bool& src1) { \
        device::maskStep<T>(#name, device::RegisterOp::op, 0, dst0, &dst1, &src0, &src1);                              \
    }
#define BELAY_BY_WIDTH(bits)                                                                   \
    BELAY_REG_CALL vector_bool pset_b##bits(AscendC::Reg::MaskPattern pattern) {               \
        return device::newMask<uint##bits##_t>("pset_b" #bits, device::RegisterOp::CreateMask, \
                                               static_cast<uint64_t>(pattern));                \
    }                                                                                          \
    BELAY_REG_CALL vector_bool plt_b##bits(uint32_t& count, device::PostUpdate) {              \
        return device::countedMask<uint##bits##_t>("plt_b" #bits, count);                      \
    }                                                                                          \
    BELAY_MASK_SHUFFLE(pintlv_b##bits, MaskInterleave, uint##bits##_t)                         \
    BELAY_MASK_SHUFFLE(pdintlv_b##bits, MaskDeInterleave, uint##bits##_t)                      \
    BELAY_REG_ADDRESS(vag_b##bits, sizeof(uint##bits##_t))

BELAY_MASK_UNARY(pmov, MaskMove)
BELAY_MASK_UNARY(pnot, MaskNot)
BELAY_MASK_BINARY(pand, MaskAnd)
BELAY_MASK_BINARY(por, MaskOr)
BELAY_MASK_BINARY(pxor, MaskXor)
BELAY_MASK_BINARY(psel, MaskSelect)
BELAY_MASK_RESIZE(ppack, MaskPack)
BELAY_MASK_RESIZE(punpack, MaskUnPack)
BELAY_BY_WIDTH(8)
BELAY_BY_WIDTH(16)
BELAY_BY_WIDTH(32)

BELAY_REG_CALL void pmov(vector_bool& dst, const vector_bool& src) {
    BELAY_STEP(MaskMove)("pmov", {}, dst, &src, nullptr, nullptr);
}
BELAY_REG_CALL vector_bool movp_b16() { return device::newMask<uint16_t>("movp_b16", device::RegisterOp::MoveMask); }
BELAY_REG_CALL vector_bool movp_b32() { return device::newMask<uint32_t>("movp_b32", device::RegisterOp::MoveMask); }

BELAY_REG_CALL void mem_bar(device::Barrier kind) { device::barrierStep("mem_bar", kind); }
BELAY_REG_CALL void sprclr(AscendC::SpecialPurposeReg) { device::clearSqueezedBytes("sprclr"); }

#undef BELAY_BY_WIDTH
#undef BELAY_MASK_SHUFFLE
#undef BELAY_MASK_RESIZE
#undef BELAY_MASK_BINARY
#undef BELAY_MASK_UNARY
#undef BELAY_CONVERSION
#undef BELAY_HISTOGRAM
#undef BELAY_SHUFFLE
#undef BELAY_COMPARISONS
#undef BELAY_CARRY
#undef BELAY_SUM
#undef BELAY_SHIFT
#undef BELAY_WITH_SCALAR
#undef BELAY_BINARY
#undef BELAY_UNARY
#undef BELAY_STEP
#undef BELAY_MASKED
#undef BELAY_SOURCE
#undef BELAY_ON_TWO_TYPES
#undef BELAY_ON_LANES

}  // namespace belay::builtin
