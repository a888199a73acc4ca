// What the host and the kernel both know about the softmax family.
#pragma once

#include "belay/constexpr.h"
#include "belay/library/tiling_struct.h"

// In the order of their bytes.
// clang-format off
#define BELAY_SOFTMAX_FIELDS(F)                                                                                      \
    F(uint32_t, srcM) F(uint32_t, srcK) F(uint32_t, srcSize) F(uint32_t, outMaxM) F(uint32_t, outMaxK)               \
    F(uint32_t, outMaxSize) F(uint32_t, splitM) F(uint32_t, splitK) F(uint32_t, splitSize) F(uint32_t, reduceM)      \
    F(uint32_t, reduceK) F(uint32_t, reduceSize) F(uint32_t, rangeM) F(uint32_t, tailM) F(uint32_t, tailSplitSize)   \
    F(uint32_t, tailReduceSize)
// clang-format on

BELAY_TILING_STRUCT(SoftMaxTiling, BELAY_SOFTMAX_FIELDS)
BELAY_TILING_STRUCT(LogSoftMaxTiling, BELAY_SOFTMAX_FIELDS)

// Kernels may work out a tiling while they are compiled, so these are constexpr.
namespace belay {
namespace softmax {

// The vendor's routines go through `rows` in bands. `perBlock` counts the elements in a block of sums or maxima.
template <typename Tiling = SoftMaxTiling>
BELAY_CONSTEXPR Tiling inBands(uint32_t rows, uint32_t columns, uint32_t perBlock, uint32_t band) {
    const uint32_t whole = band == 0 ? 0 : rows / band;
    const uint32_t rest = band == 0 ? 0 : rows % band;
    // clang-format off
    return {rows,  columns,  rows * columns,
            rows,  perBlock, rows * perBlock,
            band,  columns,  band * columns,
            band,  perBlock, band * perBlock,
            whole, rest,     rest * columns, rest * perBlock};
    // clang-format on
}

// All rows if they fit, or else a multiple of `step` where that many do.
constexpr uint32_t bandOf(uint64_t fitting, uint32_t rows, uint32_t step = 8) {
    return static_cast<uint32_t>(fitting >= rows ? rows : fitting > step ? fitting / step * step : fitting);
}

constexpr bool suitsBasicBlocks(uint64_t rows, uint64_t columns) { return rows % 8 == 0 && columns % 64 == 0; }

// A band of basic blocks takes fewer than 256 repeats.
BELAY_CONSTEXPR uint32_t withinRepeatLimit(uint32_t band, uint64_t columns) {
    while (band * columns >= uint64_t{256} * 64) band /= 2;
    return band;
}

// Basic blocks come in equal bands.
BELAY_CONSTEXPR uint32_t evenBand(uint32_t band, uint32_t rows, uint32_t columns) {
    if (band <= 8 || !suitsBasicBlocks(rows, columns)) return band;
    for (band -= band % 8; rows % band != 0;) band -= 8;
    return withinRepeatLimit(band, columns);
}

// The floats of temporary buffer that a row of SoftmaxFlashV2 takes.
constexpr uint64_t flashRowFloats(uint64_t columns, uint32_t typeSize, uint32_t perBlock, bool basicBlocks) {
    return 64 + perBlock + (typeSize != 2 ? 0 : basicBlocks ? columns : columns + perBlock);
}

}  // namespace softmax
}  // namespace belay
