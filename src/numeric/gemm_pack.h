// The layouts that the micro-kernel reads, and the routines that widen any operand into them.
#pragma once

#include "numeric/gemm.h"

namespace belay::numeric {

// Packed A is a series of panels of kTileRows rows; the last may be lower. A panel is [k / kDepthRun][row][kDepthRun],
// which makes it one stream that a row-major operand fills without a transpose.
inline constexpr int64_t kDepthRun = 8;

constexpr int64_t paddedDepth(int64_t depth) { return (depth + kDepthRun - 1) / kDepthRun * kDepthRun; }

// A part of an operand. It starts at multiples of 8.
struct Block {
    int64_t firstOuter;
    int64_t outers;
    int64_t firstDepth;
    int64_t depth;
};

// Fills outers * paddedDepth(depth) floats.
void packA(const Product& product, const Block& block, float* packed);
// Fills panels of [paddedDepth(depth)][kTileColumns] floats.
void packB(const Product& product, const Block& block, float* packed);

}  // namespace belay::numeric
