// The matrix product that Mmad, the matmul operators and the factorisations share. It sums in float, on one thread.
//
// An Mmad is
//     multiply({.m = m, .n = n, .k = k,
//               .a = fractalOperand(l0a, type, fractalsToNext16Rows, fractalsToNextC0OfK),
//               .b = fractalOperand(l0b, type, fractalsToNext16Columns, fractalsToNextC0OfK),
//               .c = fractalSums(l0c, fractalsToNext16Columns), .start = Start::Sums});
#pragma once

#include <bit>
#include <cstdint>

#include "belay/element_type.h"
#include "numeric/nz_layout.h"

namespace belay::numeric {

// The micro-kernel keeps this many sums in registers. Work that is cut at multiples of it runs fastest.
inline constexpr int64_t kTileRows = 6;
inline constexpr int64_t kTileColumns = 16;

// Where an index of one axis of a matrix lies, in elements.
struct Axis {
    int64_t stride = 1;
    int64_t blockStride = 0;
    int blockShift = 62;

    static constexpr Axis linear(int64_t stride) { return {.stride = stride}; }
    // `blockSize` is a power of two and at least 8. The last block is readable to its end.
    static constexpr Axis blocked(uint64_t blockSize, int64_t stride, int64_t blockStride) {
        return {stride, blockStride, std::countr_zero(blockSize)};
    }
    constexpr bool isLinear() const { return blockShift == Axis{}.blockShift; }
    constexpr int64_t offsetOf(int64_t index) const {
        return (index >> blockShift) * blockStride + (index & ((int64_t{1} << blockShift) - 1)) * stride;
    }
};

struct Operand {
    const void* data = nullptr;
    ElementType type = ElementType::Float;  // Half, BFloat16 or Float
    Axis outer;                             // m for A, n for B
    Axis depth;                             // k

    // The part from this outer index on, which starts a block if the axis has blocks.
    Operand from(int64_t first) const {
        return {static_cast<const char*>(data) + outer.offsetOf(first) * (bitsOf(type) / 8), type, outer, depth};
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
    int64_t panelStride = kTileColumns;
};

// Nz fractals of 16 by 16. The stride counts fractals.
inline Sums fractalSums(float* data, int64_t panelStride) {
    return {data, kTileColumns, panelStride * kFractalRows * kTileColumns};
}

// What the product is added to.
enum class Start : uint8_t { Zero, Sums, Bias };

// What both operands are rounded to before they are multiplied.
enum class OperandRounding : uint8_t { None, Hf32NearestEven, Hf32NearestAway, Hf32NearestZero, Half };

// C = start + A * B. Exactly m by n sums are written, and nothing in an operand's padding reaches them.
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
};

void multiply(const Product& product);

}  // namespace belay::numeric
