// z = alpha * x + y. Each core streams its part of the tensors through double-buffered queues.
#include "kernel_operator.h"
#include "op_name_tiling_data.h"

using namespace AscendC;

template <typename T>
class OpNameKernel {
public:
    __aicore__ inline OpNameKernel(GM_ADDR x, GM_ADDR y, GM_ADDR z, const OpNameTilingData& tiling, TPipe& pipe)
        : tiling_(tiling) {
        x_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x), tiling.length);
        y_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y), tiling.length);
        z_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(z), tiling.length);
        pipe.InitBuffer(xQueue_, kBuffersPerQueue, tiling.tileLength * sizeof(T));
        pipe.InitBuffer(yQueue_, kBuffersPerQueue, tiling.tileLength * sizeof(T));
        pipe.InitBuffer(zQueue_, kBuffersPerQueue, tiling.tileLength * sizeof(T));
    }

    __aicore__ inline void Process() {
        const uint64_t begin = GetBlockIdx() * tiling_.blockLength;
        const uint64_t end = Smaller(begin + tiling_.blockLength, tiling_.length);
        for (uint64_t offset = begin; offset < end; offset += tiling_.tileLength) {
            const uint32_t count = Smaller(end - offset, tiling_.tileLength);
            CopyIn(xQueue_, x_[offset], count);
            CopyIn(yQueue_, y_[offset], count);
            Compute(count);
            CopyOut(z_[offset], count);
        }
    }

private:
    using InQueue = TQue<TPosition::VECIN, 1>;

    __aicore__ static inline uint64_t Smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

    // DataCopyPad counts bytes, so the last tile need not be a multiple of 32.
    __aicore__ static inline DataCopyExtParams Row(uint32_t count) {
        return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    }

    __aicore__ inline void CopyIn(InQueue& queue, const GlobalTensor<T>& source, uint32_t count) {
        LocalTensor<T> tile = queue.AllocTensor<T>();
        DataCopyPad(tile, source, Row(count), DataCopyPadExtParams<T>());
        queue.EnQue(tile);
    }

    __aicore__ inline void Compute(uint32_t count) {
        LocalTensor<T> x = xQueue_.DeQue<T>();
        LocalTensor<T> y = yQueue_.DeQue<T>();
        LocalTensor<T> z = zQueue_.AllocTensor<T>();
        Muls(z, x, static_cast<T>(tiling_.alpha), count);
        PipeBarrier<PIPE_V>();
        Add(z, z, y, count);
        zQueue_.EnQue(z);
        xQueue_.FreeTensor(x);
        yQueue_.FreeTensor(y);
    }

    __aicore__ inline void CopyOut(const GlobalTensor<T>& target, uint32_t count) {
        LocalTensor<T> z = zQueue_.DeQue<T>();
        DataCopyPad(target, z, Row(count));
        zQueue_.FreeTensor(z);
    }

    const OpNameTilingData& tiling_;
    GlobalTensor<T> x_, y_, z_;
    InQueue xQueue_, yQueue_;
    TQue<TPosition::VECOUT, 1> zQueue_;
};

extern "C" __global__ __aicore__ void op_name(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(OpNameTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    // kFloatKey and kHalfKey.
    if (TILING_KEY_IS(1)) {
        OpNameKernel<float>(x, y, z, tilingData, pipe).Process();
    } else if (TILING_KEY_IS(2)) {
        OpNameKernel<half>(x, y, z, tilingData, pipe).Process();
    }
}
