// SIMT inside a SIMD kernel, in the spelling of namespace Simt.
#pragma once

#include "belay/ascendc/print.h"
#include "belay/simt/atomic.h"
#include "belay/simt/call.h"
#include "belay/simt/cpp_maths.h"
#include "belay/simt/memory.h"

namespace AscendC::Simt {

using Dim3 = ::dim3;
using ::belayPrintf;
using AscendC::PRINTF;

template <auto funcPtr, typename... Args>
BELAY_INLINE void VF_CALL(Dim3 threadNums, Args&&... args) {
    belay::simt::call<funcPtr>(&threadNums, args...);
}

template <int32_t dim>
BELAY_INLINE uint32_t along(const dim3& extent) {
    static_assert(dim >= 0 && dim <= 2, "the dimension must be 0, 1 or 2");
    return dim == 0 ? extent.x : dim == 1 ? extent.y : extent.z;
}

template <int32_t dim = 0>
BELAY_INLINE uint32_t GetThreadNum() {
    return along<dim>(belay::built_in::blockDim);
}
template <int32_t dim = 0>
BELAY_INLINE uint32_t GetThreadIdx() {
    return along<dim>(belay::built_in::threadIdx);
}
BELAY_INLINE uint32_t GetBlockIdx() { return belay::built_in::blockIdx.x; }
BELAY_INLINE uint32_t GetBlockNum() { return belay::built_in::gridDim.x; }
BELAY_INLINE int32_t GetWarpSize() { return belay::built_in::warpSize; }

BELAY_INLINE void ThreadBarrier() { belayStop(belay::device::StopKind::Barrier, "ThreadBarrier"); }
BELAY_INLINE void ThreadFence() { belay::simt::fenceInStep("ThreadFence", true); }

}  // namespace AscendC::Simt
