// What the benchmarks' kernels share.
#pragma once

#include "kernel_operator.h"
#include "kernels.h"

namespace belay::bench {

using namespace AscendC;

template <typename T>
__aicore__ inline GlobalTensor<T> globalAt(__gm__ T* data) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data);
    return tensor;
}

template <typename T, typename Queue, typename Fill>
__aicore__ inline LocalTensor<T> passThrough(Queue& queue, Fill fill) {
    const LocalTensor<T> tensor = queue.template AllocTensor<T>();
    fill(tensor);
    queue.EnQue(tensor);
    return queue.template DeQue<T>();
}

}  // namespace belay::bench
