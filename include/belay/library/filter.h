// Filtering by a mask tensor: Select with a whole element for each choice, and DropOut.
#pragma once

#include "belay/library/both_forms.h"

namespace belay::device {

struct MaskedShape {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;
};

struct MaskedChoice {
    uint64_t scalar;  // the bits of an element
    bool scalarWhereZero;
    bool mayChangeMask;
};

BELAY_ON_VECTOR void selectByElements(const char* api, const Operand& dst, const Operand& src, const Operand& mask,
                                      const MaskedChoice& choice, const MaskedShape& shape, const Temporary& tmp);
BELAY_ON_VECTOR void dropOut(const Operand& dst, const Operand& src, const Operand& mask, float keepProb, uint32_t mode,
                             const MaskedShape& shape, const Temporary& tmp);

}  // namespace belay::device

namespace AscendC {

struct SelectWithBytesMaskShapeInfo : belay::device::MaskedShape {};
struct DropOutShapeInfo : belay::device::MaskedShape {};

// Takes src0 where the mask is 0.
#define BELAY_SELECT(Name)                                                                                             \
    template <typename T, typename U, bool isReuseMask = true>                                                         \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, PrimT<T> src1,                       \
                           const LocalTensor<U>& mask, const LocalTensor<uint8_t>& sharedTmpBuffer,                    \
                           const SelectWithBytesMaskShapeInfo& info) {                                                 \
        belay::device::selectByElements(#Name, dst.operand(), src0.operand(), mask.operand(),                          \
                                        {belay::device::scalarBits(src1), false, isReuseMask}, info, sharedTmpBuffer); \
    }                                                                                                                  \
    template <typename T, typename U, bool isReuseMask = true>                                                         \
    BELAY_INLINE void Name(const LocalTensor<T>& dst, PrimT<T> src0, const LocalTensor<T>& src1,                       \
                           const LocalTensor<U>& mask, const LocalTensor<uint8_t>& sharedTmpBuffer,                    \
                           const SelectWithBytesMaskShapeInfo& info) {                                                 \
        belay::device::selectByElements(#Name, dst.operand(), src1.operand(), mask.operand(),                          \
                                        {belay::device::scalarBits(src0), true, isReuseMask}, info, sharedTmpBuffer);  \
    }
BELAY_SELECT(Select)
BELAY_SELECT(SelectWithBytesMask)
#undef BELAY_SELECT

// These, like isInitBitMode, only save the chip from setting a register again.
inline void DropOutBitModeInit() {}
template <typename T>
void DropOutBitModeInit(const LocalTensor<T>& /*sharedTmpBuffer*/) {}

#define BELAY_CALLS(tmp, ...)                                                                                      \
    template <typename T, bool isInitBitMode = false, uint32_t dropOutMode = 0>                                    \
    BELAY_INLINE void DropOut(const LocalTensor<T>& dstLocal, const LocalTensor<T>& srcLocal,                      \
                              const LocalTensor<uint8_t>& maskLocal, __VA_ARGS__ float keepProb,                   \
                              const DropOutShapeInfo& info) {                                                      \
        belay::device::dropOut(dstLocal.operand(), srcLocal.operand(), maskLocal.operand(), keepProb, dropOutMode, \
                               info, tmp);                                                                         \
    }
BELAY_BOTH_FORMS(BELAY_CALLS)
#undef BELAY_CALLS

}  // namespace AscendC
