// The matrix product that Mmad, the matmul operators and the factorisations share. It sums in float, on one thread.
//
// An Mmad is
//     multiply({.m = m, .n = n, .k = k,
//               .a = fractalOperand(l0a, type, fractalsToNext16Rows, fractalsToNextC0OfK),
//               .b = fractalOperand(l0b, type, fractalsToNext16Columns, fractalsToNextC0OfK),
//               .c = fractalSums(l0c, fractalsToNext16Columns), .start = Start::Sums});
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "belay/element_type.h"
#include "numeric/nz_layout.h"

namespace belay::numeric {

// The micro-kernel keeps a tile of sums in registers: up to 6 rows of as many panels as the target has room for. Work
// that is cut at multiples of the largest tile runs fastest.
inline constexpr int64_t kTileRows = 6;
inline constexpr int64_t kPanelColumns = 16;
inline constexpr int64_t kMostTilePanels = 4;
inline constexpr int64_t kMostTileColumns = kMostTilePanels * kPanelColumns;

// Where an index of one axis of a matrix lies, in elements.
struct Axis {
    int64_t stride = 1;
    int64_t blockStride = 0;
    int blockShift = 62;

    static constexpr Axis linear(int64_t stride) { return {.stride = stride}; }
    // `blockSize` is a power of two: at least 16, or 8 with a stride of 1. The last block is readable to its end.
    static constexpr Axis blocked(uint64_t blockSize, int64_t stride, int64_t blockStride) {
        return {stride, blockStride, std::countr_zero(blockSize)};
    }
    constexpr bool isLinear() const { return blockShift == Axis{}.blockShift; }
    constexpr int64_t blockSize() const { return int64_t{1} << blockShift; }
    constexpr int64_t offsetOf(int64_t index) const {
        return (index >> blockShift) * blockStride + (index & (blockSize() - 1)) * stride;
    }
};

struct Operand {
    const void* data = nullptr;
    ElementType type = ElementType::Float;  // Half, BFloat16 or Float
    Axis outer;                             // m for A, n for B
    Axis depth;                             // k

    const char* addressOf(int64_t outerIndex, int64_t depthIndex) const {
        return static_cast<const char*>(data) +
               (outer.offsetOf(outerIndex) + depth.offsetOf(depthIndex)) * (bitsOf(type) / 8);
    }
    // The part from these indices on, each of which starts a block if its axis has blocks.
    Operand from(int64_t firstOuter, int64_t firstDepth = 0) const {
        return {addressOf(firstOuter, firstDepth), type, outer, depth};
    }
};

// Fractals of 16 outer indices by 32 bytes of k, with k contiguous: A in Zz or Nz, B in Zn. Strides count fractals.
inline Operand fractalOperand(const void* data, ElementType type, int64_t outerStride, int64_t depthStride) {
    const int64_t c0 = fractalColumns(type);
    return {data, type, Axis::blocked(kFractalRows, c0, outerStride * kFractalRows * c0),
            Axis::blocked(c0, 1, depthStride * kFractalRows * c0)};
}

// The result, as panels of 16 contiguous columns. A row-major matrix has the default panel stride.
struct Sums {
    float* data = nullptr;
    int64_t rowPitch = 0;
    int64_t panelStride = kPanelColumns;
};

// Nz fractals of 16 by 16. The stride counts fractals.
inline Sums fractalSums(float* data, int64_t panelStride) {
    return {data, kPanelColumns, panelStride * kFractalRows * kPanelColumns};
}

// What the product is added to.
enum class Start : uint8_t { Zero, Sums, Bias };

// What both operands are rounded to before they are multiplied.
enum class OperandRounding : uint8_t { None, Hf32NearestEven, Hf32NearestAway, Hf32NearestZero, Half };

// C = start + A * B. Exactly m by n sums are written, and nothing in an operand's padding reaches them. The order of
// the additions follows from the sizes and layouts alone, so the bits are the same on every host.
struct Product {
    int64_t m = 0;
    int64_t n = 0;
    int64_t k = 0;
    Operand a;
    Operand b;
    Sums c;
    Start start = Start::Zero;
    const float* bias = nullptr;  // n values, for Start::Bias
    OperandRounding rounding = OperandRounding::None;
    bool subtract = false;  // C = start - A * B
    // Adds each 16 products to C by themselves, as the cube does, so it makes no difference where k is cut.
    bool addsByFractals = false;
};

void multiply(const Product& product);

// The rows of A that are packed at once, which follows the host's caches.
int64_t blockRows();

// Whether B lies as the micro-kernel reads it, which 16-bit NZ weights do.
inline bool liesInPanels(const Operand& b) {
    return b.outer.stride == 1 && b.outer.blockSize() == kPanelColumns && b.depth.isLinear() &&
           b.depth.stride == kPanelColumns;
}

// The size of the fewest, nearly equal parts of at most `limit`.
inline int64_t evenPart(int64_t total, int64_t limit, int64_t granule) {
    return static_cast<int64_t>(roundUp(ceilDiv(total, std::max<uint64_t>(1, ceilDiv(total, limit))), granule));
}

}  // namespace belay::numeric
