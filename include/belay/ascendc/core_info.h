// Which core a kernel is running on.
#pragma once

#include "belay/ascendc/types.h"
#include "belay/launch_abi.h"

namespace belay::device {

const CorePlace& corePlace();
void resetControlRegisters();

}  // namespace belay::device

namespace AscendC {

BELAY_INLINE int64_t GetBlockNum() { return belay::device::corePlace().blocks; }
BELAY_INLINE int64_t GetSubBlockIdx() { return belay::device::corePlace().subBlock; }
BELAY_INLINE int64_t GetSubBlockNum() { return belay::device::corePlace().subBlocks; }
BELAY_INLINE int64_t GetTaskRatio() { return GetSubBlockNum(); }
BELAY_INLINE int64_t GetTaskRation() { return GetSubBlockNum(); }

// Counts cores of the caller's kind, so the vector cores of a mixed kernel see indices beyond GetBlockNum().
BELAY_INLINE int64_t GetBlockIdx() {
    const belay::device::CorePlace& place = belay::device::corePlace();
    return static_cast<int64_t>(place.block) * place.subBlocks + place.subBlock;
}

BELAY_INLINE void InitSocState() { belay::device::resetControlRegisters(); }

}  // namespace AscendC
