// The streaming kernel. The one file of a program that includes this says how a tile is added.
#pragma once

#include <malloc.h>

#include "kernel_parts.h"

namespace belay::bench {
namespace {

__aicore__ void addTile(const LocalTensor<float>& z, const LocalTensor<float>& x, const LocalTensor<float>& y);

__global__ __vector__ void streamingAdd(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t perBlock,
                                        uint32_t passes, uint64_t* heapBytes) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue, yQueue;
    TQue<TPosition::VECOUT, 1> zQueue;
    pipe.InitBuffer(xQueue, 2, kStreamTile * sizeof(float));
    pipe.InitBuffer(yQueue, 2, kStreamTile * sizeof(float));
    pipe.InitBuffer(zQueue, 2, kStreamTile * sizeof(float));
    for (uint32_t done = 0; done < perBlock * passes; done += kStreamTile) {
        const uint64_t at = GetBlockIdx() * perBlock + done % perBlock;
        const auto xs =
            passThrough<float>(xQueue, [&](const auto& tile) { DataCopy(tile, globalAt(x)[at], kStreamTile); });
        const auto ys =
            passThrough<float>(yQueue, [&](const auto& tile) { DataCopy(tile, globalAt(y)[at], kStreamTile); });
        const auto zs = passThrough<float>(zQueue, [&](const auto& tile) { addTile(tile, xs, ys); });
        xQueue.FreeTensor(xs);
        yQueue.FreeTensor(ys);
        DataCopy(globalAt(z)[at], zs, kStreamTile);
        zQueue.FreeTensor(zs);
    }
    if (heapBytes != nullptr && GetBlockIdx() == 0) *heapBytes = mallinfo2().uordblks + mallinfo2().hblkhd;
}

}  // namespace

void launchStreamingAdd(float* x, float* y, float* z, uint32_t length, uint32_t passes, uint64_t* heapBytes) {
    streamingAdd<<<kVectorBlocks, nullptr>>>(x, y, z, length / kVectorBlocks, passes, heapBytes);
}

}  // namespace belay::bench
