// The temporary bytes that the vendor's quantisation calls ask for.
#pragma once

#include <algorithm>

#include "library/shape/sizes.h"
#include "numeric/arithmetic.h"

namespace belay::library {

// The source as halves.
constexpr BufferSizes quantSizes(uint64_t count) { return {512, std::max<uint64_t>(roundUp(2 * count, 32), 512)}; }

// Besides the scale and at least one row, as floats.
inline constexpr uint64_t kDequantSpareFloats = 72;

constexpr BufferSizes dequantSizes(uint64_t rows, uint64_t columns) {
    return {4 * (kDequantSpareFloats + 2 * columns), 4 * (kDequantSpareFloats + (rows + 1) * columns)};
}

struct AntiQuantShape {
    uint64_t count;
    uint64_t firstAxis;
    uint64_t scales;
    bool transposed;
    bool fromFloat4;
    bool toHalf;

    constexpr bool widensWholeTensor() const { return !fromFloat4 && !toHalf && scales == 1; }
};

constexpr BufferSizes antiQuantSizes(const AntiQuantShape& shape) {
    if (shape.widensWholeTensor()) return {1024, 4 * shape.count};
    uint64_t bytes = 0;
    if (shape.fromFloat4) {
        bytes = shape.transposed ? 2 * roundUp(shape.scales, 32) : 0;
    } else if (!shape.toHalf) {
        // Both factors, and 64 elements of each row of the source, as floats. Transposed factors take a block each.
        bytes = 4 * (shape.transposed ? (2 * 8 + 64) * shape.scales : 2 * shape.scales + 64 * shape.firstAxis);
    }
    return {bytes, bytes};
}

}  // namespace belay::library
