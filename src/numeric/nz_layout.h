// The NZ layout: a matrix is cut into fractals of 16 rows by 32 bytes, stored column after column, each row-major.
#pragma once

#include <cstdint>

#include "belay/element_type.h"
#include "numeric/arithmetic.h"

namespace belay::numeric {

inline constexpr uint32_t kFractalRows = 16;
inline constexpr uint32_t kFractalRowBytes = 32;
inline constexpr uint32_t kFractalBytes = kFractalRows * kFractalRowBytes;

// The elements in a row of a fractal, which the vendor calls C0.
constexpr uint32_t fractalColumns(ElementType type) { return kFractalRowBytes * 8 / bitsOf(type); }

// All sizes and offsets count elements.
struct NzLayout {
    uint64_t rows;
    uint64_t columns;
    uint64_t c0;

    constexpr uint64_t rowFractals() const { return ceilDiv(rows, kFractalRows); }
    constexpr uint64_t columnFractals() const { return ceilDiv(columns, c0); }
    // From one column of fractals to the next.
    constexpr uint64_t panelStride() const { return rowFractals() * kFractalRows * c0; }
    // With the padding.
    constexpr uint64_t size() const { return columnFractals() * panelStride(); }
    constexpr uint64_t offsetOf(uint64_t row, uint64_t column) const {
        return column / c0 * panelStride() + row * c0 + column % c0;
    }
};

}  // namespace belay::numeric
