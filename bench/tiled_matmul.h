// A square product by tiles of 128^3, for either chip. A program includes this in one file.
#pragma once

#include "kernel_parts.h"

namespace belay::bench {
namespace {

constexpr uint16_t kTile = 128;
constexpr uint16_t kTileFractals = kTile / 16;
constexpr uint32_t kTilesPerSide = kMatrixSide / kTile;

enum class Side : uint8_t { Left, Right, TransposedRight };

template <typename T>
__aicore__ inline void loadIntoL0(const LocalTensor<T>& tile, const LocalTensor<T>& staged, Side side) {
    constexpr uint16_t kC0 = 32 / sizeof(T);
    constexpr uint8_t kDepthFractals = kTile / kC0;
#if __NPU_ARCH__ == 3510
    LoadData(
        tile, staged,
        LoadData2DParamsV2{0, 0, kTileFractals, kDepthFractals, kTileFractals, kTileFractals, side == Side::Right, 0});
#else
    if (side == Side::TransposedRight) {
        return LoadData(tile, staged, LoadData2DParams{0, kTileFractals * kDepthFractals, 1, 0, 0, false, 0});
    }
    for (uint32_t row = 0; row < kTileFractals; ++row) {
        LoadData(tile[row * 16 * kTile], staged[row * 16 * kC0],
                 LoadData2DParams{0, kDepthFractals, kTileFractals, 0, 0, side == Side::Right, 0});
    }
#endif
}

template <typename T, typename L1Queue, typename L0Queue>
__aicore__ inline LocalTensor<T> loadTile(L1Queue& l1, L0Queue& l0, const GlobalTensor<T>& corner, Side side) {
    const Nd2NzParams toFractals{1, kTile, kTile, 0, kMatrixSide, kTile, 1, 0};
    const auto staged = passThrough<T>(l1, [&](const auto& tile) { DataCopy(tile, corner, toFractals); });
    const auto loaded = passThrough<T>(l0, [&](const auto& tile) { loadIntoL0(tile, staged, side); });
    l1.FreeTensor(staged);
    return loaded;
}

// An 8-bit b is transposed, as such weights usually are.
template <typename T, typename Sum>
__global__ __cube__ void tiledMatmul(__gm__ T* a, __gm__ T* b, __gm__ Sum* c) {
    TPipe pipe;
    TQue<TPosition::A1, 1> a1;
    TQue<TPosition::B1, 1> b1;
    TQue<TPosition::A2, 1> a2;
    TQue<TPosition::B2, 1> b2;
    TQue<TPosition::CO1, 1> sums;
    pipe.InitBuffer(a1, 2, kTile * kTile * sizeof(T));
    pipe.InitBuffer(b1, 2, kTile * kTile * sizeof(T));
    pipe.InitBuffer(a2, 2, kTile * kTile * sizeof(T));
    pipe.InitBuffer(b2, 2, kTile * kTile * sizeof(T));
    pipe.InitBuffer(sums, 1, kTile * kTile * sizeof(Sum));
    for (uint32_t tile = GetBlockIdx(); tile < kTilesPerSide * kTilesPerSide; tile += GetBlockNum()) {
        const uint32_t row = tile / kTilesPerSide * kTile;
        const uint32_t column = tile % kTilesPerSide * kTile;
        const auto sum = passThrough<Sum>(sums, [&](const auto& accumulator) {
            for (uint32_t k = 0; k < kMatrixSide; k += kTile) {
                const auto left = loadTile(a1, a2, globalAt(a)[row * kMatrixSide + k], Side::Left);
                const auto right = sizeof(T) == 1
                                       ? loadTile(b1, b2, globalAt(b)[column * kMatrixSide + k], Side::TransposedRight)
                                       : loadTile(b1, b2, globalAt(b)[k * kMatrixSide + column], Side::Right);
                MmadParams product;
                product.m = product.n = product.k = kTile;
                product.cmatrixInitVal = k == 0;
                Mmad(accumulator, left, right, product);
                a2.FreeTensor(left);
                b2.FreeTensor(right);
            }
        });
        Fixpipe(globalAt(c)[row * kMatrixSide + column], sum,
                FixpipeParamsV220{kTile, kTile, kTile, kMatrixSide, false});
        sums.FreeTensor(sum);
    }
}

}  // namespace
}  // namespace belay::bench
