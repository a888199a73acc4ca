// The layouts that the micro-kernel reads, and the routines that widen any operand into them.
#pragma once

#include "numeric/gemm.h"

namespace belay::numeric {

// Rows are shared evenly among the fewest tiles, since a very low one would leave the FMA units idle.
struct RowTiles {
    explicit RowTiles(int64_t rows)
        : count((rows + kTileRows - 1) / kTileRows), height(rows / count), higher(rows % count) {}

    int64_t heightOf(int64_t tile) const { return height + (tile < higher ? 1 : 0); }

    int64_t count;
    int64_t height;
    int64_t higher;  // how many tiles, from the first on, have one more row
};

// Packed A is a series of such tiles. Each is [k / kDepthRun][row][kDepthRun], which makes it one stream that a
// row-major operand fills without a transpose.
inline constexpr int64_t kDepthRun = 16;

constexpr int64_t paddedDepth(int64_t depth) { return (depth + kDepthRun - 1) / kDepthRun * kDepthRun; }

// A part of an operand. It starts at multiples of 16.
struct Block {
    int64_t firstOuter;
    int64_t outers;
    int64_t firstDepth;
    int64_t depth;
};

// Fills outers * paddedDepth(depth) floats.
void packA(const Product& product, const Block& block, float* packed);
// Fills panels of [paddedDepth(depth)][kPanelColumns] floats.
void packB(const Product& product, const Block& block, float* packed);

}  // namespace belay::numeric
