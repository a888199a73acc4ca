// Weighted sums of gathered blocks.
#pragma once

#include "belay/ascendc/lanes.h"

namespace belay::device {

struct BilinearShape {
    LaneChoice lanes;  // one repeat for each vertical step
    uint8_t terms;     // of each sum
    bool weightPerBlock;
    uint16_t dstBlockStride;
    uint16_t dstElementsPerRepeat;
};

BELAY_ON_VECTOR void interpolate(const Operand& dst, const Operand& src, const Operand& offsets, const Operand& weights,
                                 const Operand& scratch, const BilinearShape& shape);

}  // namespace belay::device

namespace AscendC {

template <typename T>
BELAY_INLINE void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                                        const LocalTensor<uint32_t>& src0Offset, const LocalTensor<T>& src1,
                                        belay::device::MaskArgument mask, uint8_t hRepeat, bool repeatMode,
                                        uint16_t dstBlkStride, uint16_t vROffset, uint8_t vRepeat,
                                        const LocalTensor<uint8_t>& sharedTmpBuffer) {
    belay::device::interpolate(dst.operand(), src0.operand(), src0Offset.operand(), src1.operand(),
                               sharedTmpBuffer.operand(),
                               {mask.repeated<T>(vRepeat), hRepeat, repeatMode, dstBlkStride, vROffset});
}

}  // namespace AscendC
