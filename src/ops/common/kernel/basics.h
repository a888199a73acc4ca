// Small steps that every kernel takes. The kernels order themselves, so they need no auto-sync.
#pragma once

#include "ops/common/kernel/api.h"
#include "ops/common/launch.h"

namespace belay::ops {

using namespace AscendC;

using Stream = StreamOn<__NPU_ARCH__>;

template <typename T>
inline constexpr int64_t kPerBlock = kBlockBytes / sizeof(T);
// One repeat of a vector instruction covers eight blocks.
inline constexpr int64_t kBlocksPerRepeat = 8;

template <typename T>
__aicore__ inline GlobalTensor<T> globalTensor(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    return tensor;
}

// Memory in UB that no queue looks after.
template <typename T>
__aicore__ inline LocalTensor<T> ubTensor(TPipe& pipe, int64_t count) {
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, count * sizeof(T));
    return buffer.Get<T>();
}

// Later work on the event's second pipe waits for all earlier work on its first.
template <HardEvent kEvent>
__aicore__ inline void order() {
    const TEventID id = GetTPipePtr()->FetchEventID(kEvent);
    SetFlag<kEvent>(id);
    WaitFlag<kEvent>(id);
}

// Lets the pipe that reads a queue wait for the one that has just filled this tensor.
template <typename Queue, typename T>
__aicore__ inline LocalTensor<T> handOver(Queue& queue, const LocalTensor<T>& filled) {
    queue.EnQue(filled);
    return queue.template DeQue<T>();
}

// Rows of any length and alignment in global memory. In UB each starts a block. All in elements.
struct Rows {
    int64_t count;
    int64_t length;
    int64_t globalPitch;
    int64_t localPitch;
};

// With `zeroTail`, zeros fill the last block of each row.
template <typename T>
__aicore__ inline void loadRows(const LocalTensor<T>& to, const GlobalTensor<T>& from, const Rows& rows,
                                bool zeroTail = false) {
    DataCopyExtParams copy;
    copy.blockCount = rows.count;
    copy.blockLen = rows.length * sizeof(T);
    copy.srcStride = (rows.globalPitch - rows.length) * sizeof(T);
    copy.dstStride = (rows.localPitch - rows.length) / kPerBlock<T>;
    const int64_t tail = zeroTail ? padTo(rows.length, kPerBlock<T>) - rows.length : 0;
    DataCopyPad(to, from, copy, DataCopyPadExtParams<T>(zeroTail, 0, tail, T()));
}

template <typename T>
__aicore__ inline void storeRows(const GlobalTensor<T>& to, const LocalTensor<T>& from, const Rows& rows) {
    DataCopyExtParams copy;
    copy.blockCount = rows.count;
    copy.blockLen = rows.length * sizeof(T);
    copy.srcStride = (rows.localPitch - rows.length) / kPerBlock<T>;
    copy.dstStride = (rows.globalPitch - rows.length) * sizeof(T);
    DataCopyPad(to, from, copy);
}

}  // namespace belay::ops
