// A real kernel for the runtime's tests, which the checker follows.
#pragma once

#include "belay/ascendc/copy.h"
#include "belay/ascendc/core_info.h"
#include "belay/ascendc/cross_core.h"
#include "belay/ascendc/sync.h"
#include "belay/ascendc/vector_math.h"
#include "launch.h"

namespace belay::test {

inline constexpr uint32_t kPerBlock = 72;

// Each block adds `amount` to its kPerBlock values. With `meet`, all blocks first wait for one another.
inline void enqueueAdd(void* stream, int32_t* data, uint32_t blocks, int32_t amount, bool meet = false) {
    const auto kernel = [=] {
        using namespace AscendC;
        GlobalTensor<int32_t> global;
        global.SetGlobalBuffer(data + size_t{device::corePlace().block} * kPerBlock, kPerBlock);
        const LocalTensor<int32_t> local(TPosition::VECCALC, 0, kPerBlock);
        DataCopy(local, global, kPerBlock);
        PipeBarrier<PIPE_ALL>();
        if (meet) SyncAll();
        Adds(local, local, amount, kPerBlock);
        PipeBarrier<PIPE_ALL>();
        DataCopy(global, local, kPerBlock);
    };
    enqueue(stream, kernel, blocks);
}

}  // namespace belay::test
