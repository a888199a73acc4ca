// How the cores of one block of dav-3510 pass data without global memory.
#pragma once

#include "belay/ascendc/copy_params.h"
#include "belay/ascendc/tensor.h"

namespace belay::device {

BELAY_ON_BOTH void copyL1ToUb(const Operand& dst, const Operand& src, uint32_t subBlock,
                              const AscendC::DataCopyParams& params);
BELAY_ON_BOTH void copyL1ToUb(const Operand& dst, const Operand& src, uint32_t subBlock, uint64_t bytes);

void* sharedScalarBuffer();

}  // namespace belay::device

namespace AscendC {

template <typename T, uint8_t subBlockId = 0>
BELAY_INLINE void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    belay::device::copyL1ToUb(dst.operand(), src.operand(), subBlockId, belay::bytesOf<PrimT<T>>(count));
}
template <typename T, uint8_t subBlockId = 0>
BELAY_INLINE void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                 const DataCopyParams& repeatParams) {
    belay::device::copyL1ToUb(dst.operand(), src.operand(), subBlockId, repeatParams);
}

BELAY_INLINE __ssbuf__ void* GetSsbufBaseAddr() {
    const auto onHost = reinterpret_cast<uintptr_t>(belay::device::sharedScalarBuffer());
    return reinterpret_cast<__ssbuf__ void*>(belay::device::kHasAddressSpaces ? 0 : onHost);
}

}  // namespace AscendC
