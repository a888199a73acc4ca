// dav-3510's copy of up to five dimensions from global memory to UB (NDDMA).
#pragma once

#include "belay/ascendc/tensor.h"

namespace AscendC {

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xffff;

    bool isNearestValueMode = false;
    // When set, these replace the padding of every dimension.
    uint16_t loopLpSize = unsetPad;
    uint16_t loopRpSize = unsetPad;
    bool ascOptimize = false;  // a hint, without effect on results
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig = {};

// The innermost dimension comes first. Everything counts elements.
template <uint8_t dim>
struct MultiCopyLoopInfo {
    static_assert(dim >= 1 && dim <= 5, "a multi-dimensional copy has 1 to 5 dimensions");

    uint64_t loopSrcStride[dim] = {};
    uint32_t loopDstStride[dim] = {};
    uint32_t loopSize[dim] = {};
    uint8_t loopLpSize[dim] = {};
    uint8_t loopRpSize[dim] = {};
};

template <typename T, uint8_t dim>
struct MultiCopyParams {
    MultiCopyLoopInfo<dim> loopInfo;
    T constantValue;
};

template <uint8_t dim>
using NdDmaLoopInfo = MultiCopyLoopInfo<dim>;
template <typename T, uint8_t dim>
using NdDmaParams = MultiCopyParams<T, dim>;
using MultiCopyConfig = NdDmaConfig;
inline constexpr NdDmaConfig kDefaultMultiCopyConfig = {};

}  // namespace AscendC

namespace belay::device {

// A MultiCopyParams of any type and number of dimensions.
struct NdCopy {
    uint32_t dimensions;
    uint32_t elementBytes;
    const uint64_t* srcStrides;
    const uint32_t* dstStrides;
    const uint32_t* sizes;
    const uint8_t* leftPadding;
    const uint8_t* rightPadding;
    uint64_t padValue;
};

BELAY_ON_VECTOR void copyNd(const Operand& dst, const Operand& src, const NdCopy& copy,
                            const AscendC::NdDmaConfig& config);
void invalidateNdCache();

}  // namespace belay::device

namespace AscendC {

template <typename T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig>
BELAY_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                           const MultiCopyParams<T, dim>& params) {
    static_assert((sizeof(T) & (sizeof(T) - 1)) == 0, "a multi-dimensional copy moves elements of 1, 2, 4 or 8 bytes");
    const MultiCopyLoopInfo<dim>& loops = params.loopInfo;
    belay::device::copyNd(dst.operand(), src.operand(),
                          {dim, sizeof(T), loops.loopSrcStride, loops.loopDstStride, loops.loopSize, loops.loopLpSize,
                           loops.loopRpSize, belay::device::scalarBits(params.constantValue)},
                          config);
}

BELAY_INLINE void NdDmaDci() { belay::device::invalidateNdCache(); }

}  // namespace AscendC
