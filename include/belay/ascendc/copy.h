// Copies that keep the order of their bytes.
#pragma once

#include "belay/ascendc/tensor.h"

namespace belay::device {

void copyElements(const Operand& dst, const Operand& src, uint32_t count);

}  // namespace belay::device

namespace AscendC {

template <typename T>
BELAY_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count) {
    belay::device::copyElements(dst.operand(), src.operand(), count);
}

template <typename T>
BELAY_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    belay::device::copyElements(dst.operand(), src.operand(), count);
}

}  // namespace AscendC
