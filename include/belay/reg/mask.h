// Making and combining masks.
#pragma once

#include "belay/reg/call.h"

namespace belay::device {

template <typename T, int registers = 1>
BELAY_INLINE vector_bool makeMask(RegisterOp op, uint64_t scalar = 0) {
    vector_bool mask;
    compute({op, {kElementType<T>, 0}, {kElementType<T>, registers}, {}, {&mask}, {}, nullptr, scalar});
    return mask;
}

template <typename T>
BELAY_INLINE void shuffleMasks(RegisterOp op, vector_bool& dst0, vector_bool& dst1, const vector_bool& src0,
                               const vector_bool& src1) {
    compute({op, {kElementType<T>, 0}, {kElementType<T>, 0}, {}, {&dst0, &dst1}, {&src0, &src1}, nullptr, 0});
}

}  // namespace belay::device

namespace AscendC::Reg {

template <typename T, MaskPattern mode = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne>
BELAY_INLINE MaskReg CreateMask() {
    return belay::device::makeMask<T, regTrait.REG_NUM>(belay::device::RegisterOp::CreateMask,
                                                        static_cast<uint64_t>(mode));
}

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
BELAY_INLINE MaskReg UpdateMask(uint32_t& scalarValue) {
    constexpr uint32_t kLanes = belay::device::kRegisterBytes * regTrait.REG_NUM / sizeof(T);
    const uint32_t taken = scalarValue < kLanes ? scalarValue : kLanes;
    scalarValue -= taken;
    return belay::device::makeMask<T, regTrait.REG_NUM>(belay::device::RegisterOp::UpdateMask, taken);
}

template <typename T>
BELAY_INLINE MaskReg MoveMask() {
    return belay::device::makeMask<T>(belay::device::RegisterOp::MoveMask);
}

template <typename T = DefaultType, int16_t offset, typename U, belay::device::IfRegister<U> = 0>
BELAY_INLINE void MaskGenWithRegTensor(MaskReg& dst, U& srcReg) {
    static_assert(offset >= 0 && offset < 8 * sizeof(typename U::ActualT), "offset lies past the end of the register");
    belay::device::computeInto(belay::device::RegisterOp::MaskFromRegister, {}, dst, &srcReg, nullptr, nullptr, offset);
}

#define BELAY_MASK_UNARY(name, op)                                                                \
    BELAY_INLINE void name(MaskReg& dst, MaskReg& src, MaskReg& mask) {                           \
        belay::device::computeInto(belay::device::RegisterOp::op, {}, dst, &src, nullptr, &mask); \
    }
#define BELAY_MASK_BINARY(name, op)                                                              \
    BELAY_INLINE void name(MaskReg& dst, MaskReg& src0, MaskReg& src1, MaskReg& mask) {          \
        belay::device::computeInto(belay::device::RegisterOp::op, {}, dst, &src0, &src1, &mask); \
    }
#define BELAY_MASK_SHUFFLE(name, op)                                                           \
    template <typename T>                                                                      \
    BELAY_INLINE void name(MaskReg& dst0, MaskReg& dst1, MaskReg& src0, MaskReg& src1) {       \
        belay::device::shuffleMasks<T>(belay::device::RegisterOp::op, dst0, dst1, src0, src1); \
    }
#define BELAY_MASK_RESIZE(name, op)                                                                               \
    template <HighLowPart part = HighLowPart::LOWEST>                                                             \
    BELAY_INLINE void name(MaskReg& dst, MaskReg& src) {                                                          \
        belay::device::computeInto(belay::device::RegisterOp::op, belay::device::modes(part), dst, &src, nullptr, \
                                   nullptr);                                                                      \
    }
// Each call also has an older name.
#define BELAY_MASK_CALL(form, name, olderName, op) form(name, op) form(olderName, op)

BELAY_MASK_CALL(BELAY_MASK_UNARY, Move, MaskMov, MaskMove)
BELAY_MASK_CALL(BELAY_MASK_UNARY, Not, MaskNot, MaskNot)
BELAY_MASK_CALL(BELAY_MASK_BINARY, And, MaskAnd, MaskAnd)
BELAY_MASK_CALL(BELAY_MASK_BINARY, Or, MaskOr, MaskOr)
BELAY_MASK_CALL(BELAY_MASK_BINARY, Xor, MaskXor, MaskXor)
BELAY_MASK_CALL(BELAY_MASK_BINARY, Select, MaskSel, MaskSelect)
BELAY_MASK_CALL(BELAY_MASK_SHUFFLE, Interleave, MaskInterleave, MaskInterleave)
BELAY_MASK_CALL(BELAY_MASK_SHUFFLE, DeInterleave, MaskDeInterleave, MaskDeInterleave)
BELAY_MASK_CALL(BELAY_MASK_RESIZE, Pack, MaskPack, MaskPack)
BELAY_MASK_CALL(BELAY_MASK_RESIZE, UnPack, MaskUnPack, MaskUnPack)

#undef BELAY_MASK_CALL
#undef BELAY_MASK_RESIZE
#undef BELAY_MASK_SHUFFLE
#undef BELAY_MASK_BINARY
#undef BELAY_MASK_UNARY

BELAY_INLINE void Move(MaskReg& dst, MaskReg& src) {
    belay::device::computeInto(belay::device::RegisterOp::MaskMove, {}, dst, &src, nullptr, nullptr);
}
BELAY_INLINE void MaskMov(MaskReg& dst, MaskReg& src) { Move(dst, src); }

}  // namespace AscendC::Reg
