// TCubeTiling: how a matrix product is cut among cores and buffers. The host fills it in and kernels read it.
#pragma once

#include <cstdint>

// In the order of their bytes, which programs write by hand.
// clang-format off
#define BELAY_CUBE_TILING_FIELDS(FIELD)                                                                          \
    FIELD(usedCoreNum) FIELD(M) FIELD(N) FIELD(Ka) FIELD(Kb) FIELD(singleCoreM) FIELD(singleCoreN)               \
    FIELD(singleCoreK) FIELD(baseM) FIELD(baseN) FIELD(baseK) FIELD(depthA1) FIELD(depthB1) FIELD(stepM)         \
    FIELD(stepN) FIELD(isBias) FIELD(transLength) FIELD(iterateOrder) FIELD(shareMode) FIELD(shareL1Size)        \
    FIELD(shareL0CSize) FIELD(shareUbSize) FIELD(batchM) FIELD(batchN) FIELD(singleBatchM) FIELD(singleBatchN)   \
    FIELD(stepKa) FIELD(stepKb) FIELD(depthAL1CacheUB) FIELD(depthBL1CacheUB) FIELD(dbL0A) FIELD(dbL0B)          \
    FIELD(dbL0C) FIELD(ALayoutInfoB) FIELD(ALayoutInfoS) FIELD(ALayoutInfoN) FIELD(ALayoutInfoG)                 \
    FIELD(ALayoutInfoD) FIELD(BLayoutInfoB) FIELD(BLayoutInfoS) FIELD(BLayoutInfoN) FIELD(BLayoutInfoG)          \
    FIELD(BLayoutInfoD) FIELD(CLayoutInfoB) FIELD(CLayoutInfoS1) FIELD(CLayoutInfoN) FIELD(CLayoutInfoG)         \
    FIELD(CLayoutInfoS2) FIELD(BatchNum) FIELD(mxTypePara)
// clang-format on

namespace AscendC {
namespace tiling {

struct TCubeTiling {
#define BELAY_FIELD(name) int32_t name = 0;
    BELAY_CUBE_TILING_FIELDS(BELAY_FIELD)
#undef BELAY_FIELD
};

}  // namespace tiling

using tiling::TCubeTiling;

}  // namespace AscendC

using AscendC::tiling::TCubeTiling;
