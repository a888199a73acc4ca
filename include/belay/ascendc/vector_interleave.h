// Two vectors zipped into one sequence, and back. The sequence lies in two tensors, one after the other.
#pragma once

#include "belay/ascendc/tensor.h"

namespace belay::device {

BELAY_ON_VECTOR void interleave(const Operand& dst0, const Operand& dst1, const Operand& src0, const Operand& src1,
                                int32_t count);
// `count` elements of each source. Without `src1`, each destination gets half as many.
BELAY_ON_VECTOR void deinterleave(const Operand& dst0, const Operand& dst1, const Operand& src0, const Operand* src1,
                                  int32_t count);

}  // namespace belay::device

namespace AscendC {

template <typename T>
BELAY_INLINE void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                             const LocalTensor<T>& src1, int32_t count) {
    belay::device::interleave(dst0.operand(), dst1.operand(), src0.operand(), src1.operand(), count);
}

template <typename T>
BELAY_INLINE void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                               const LocalTensor<T>& src1, int32_t count) {
    const belay::device::Operand second = src1.operand();
    belay::device::deinterleave(dst0.operand(), dst1.operand(), src0.operand(), &second, count);
}

template <typename T>
BELAY_INLINE void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src,
                               int32_t srcCount) {
    belay::device::deinterleave(dst0.operand(), dst1.operand(), src.operand(), nullptr, srcCount);
}

}  // namespace AscendC
