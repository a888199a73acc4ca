#include "isa/cube/product.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "isa/cube/scales.h"
#include "numeric/dot_product.h"
#include "numeric/host_cpu.h"
#include "numeric/scratch.h"
#include "numeric/widen_codes.h"

namespace belay::isa::cube {
namespace {

using enum ElementType;
using numeric::Start;

// Without a dot unit, integers go through the float product. This many products of int8_t add up to at most 2^24, so it
// is exact.
constexpr int64_t kExactDepth = 1024;
// The most elements in a row of a fractal. Widened rows are padded to a multiple of it.
constexpr int64_t kWidestRow = 64;

numeric::Operand inPlace(const Core& core, Space space, const Factor& factor) {
    const int64_t size = bitsOf(factor.type) / 8;
    const int64_t c0 = kRowBytes / size;
    return {core.at(space, factor.address), factor.type, numeric::Axis::blocked(kRows, c0, factor.down / size),
            numeric::Axis::blocked(c0, 1, factor.across / size)};
}

numeric::Operand rowMajor(const float* rows, int64_t pitch) {
    return {rows, Float, numeric::Axis::linear(pitch), numeric::Axis::linear(1)};
}

// Calls visit(row, block, offset) for the 32-byte rows of an operand's fractals.
template <typename Visit>
void forEachBlock(const Factor& factor, int64_t rows, int64_t depth, Visit&& visit) {
    const int64_t blocks = blocksOf(depth, numeric::fractalColumns(factor.type));
    for (int64_t row = 0; row < rows; ++row) {
        const int64_t first = row / kRows * factor.down + row % kRows * kRowBytes;
        for (int64_t block = 0; block < blocks; ++block) visit(row, block, first + block * factor.across);
    }
}

void widen(const Core& core, Space space, const Factor& factor, int64_t rows, int64_t depth, float* to, int64_t pitch) {
    const int64_t c0 = numeric::fractalColumns(factor.type);
    for (int64_t top = 0; top < rows; top += kRows) {
        const std::byte* fractal = core.at(space, factor.address + top / kRows * factor.down);
        for (int64_t k = 0; k < depth; k += c0, fractal += factor.across) {
            numeric::widenFractalRows(factor.type, fractal, std::min(kRows, rows - top), to + top * pitch + k, pitch);
        }
    }
}

void spreadNibbles(const int8_t* __restrict from, int8_t* __restrict to) {
    for (int64_t i = 0; i < kRowBytes; ++i) {
        to[2 * i] = static_cast<int8_t>(static_cast<int8_t>(from[i] << 4) >> 4);
        to[2 * i + 1] = static_cast<int8_t>(from[i] >> 4);
    }
}

// Int8 stays where it is, and Int4 is widened into `scratch`.
numeric::Operand asBytes(const Core& core, Space space, const Factor& factor, int64_t rows, int64_t depth,
                         numeric::Scratch& scratch) {
    if (factor.type == Int8) return inPlace(core, space, factor);
    const int64_t pitch = blocksOf(depth, kWidestRow) * kWidestRow;
    const auto* from = core.at<const int8_t>(space, factor.address);
    auto* to = scratch.reserve<int8_t>(rows * pitch);
    forEachBlock(factor, rows, depth, [&](int64_t row, int64_t block, int64_t offset) {
        spreadNibbles(from + offset, to + row * pitch + block * kWidestRow);
    });
    return {to, Int8, numeric::Axis::linear(pitch), numeric::Axis::linear(1)};
}

// In the same stretches of k as the float product, so that sums saturate alike.
void accumulateByDots(const CubeProduct& product, Core& core) {
    thread_local numeric::Scratch left;
    thread_local numeric::Scratch right;
    const numeric::Operand a = asBytes(core, Space::L0A, product.a, product.m, product.k, left);
    const numeric::Operand b = asBytes(core, Space::L0B, product.b, product.n, product.k, right);
    for (int64_t done = 0; done < product.k; done += kExactDepth) {
        numeric::multiplyBytesByDots({.m = product.m,
                                      .n = product.n,
                                      .k = std::min(kExactDepth, product.k - done),
                                      .a = a.from(0, done),
                                      .b = b.from(0, done),
                                      .c = core.at<int32_t>(Space::L0C, product.sums),
                                      .rowPitch = kSumColumns,
                                      .panelStride = product.sumsAcross() / kSumBytes,
                                      .start = done == 0 ? product.start : Start::Sums,
                                      .bias = core.at<const int32_t>(Space::Bias, product.bias)});
    }
}

// Of each pair of weights, the first one's index counts from its group's first element and the second's from the next.
void widenSparse(Core& core, const CubeProduct& product, float* to, int64_t pitch) {
    const auto* weights = core.at<const int8_t>(Space::L0B, product.b.address);
    const uint8_t* indices = core.state<SparseIndices>().besideL0B(core, product.b.address);
    std::fill_n(to, product.n * pitch, 0.0F);
    forEachBlock(product.b, product.n, product.storedDepthOfB(), [&](int64_t row, int64_t block, int64_t offset) {
        float* dense = to + row * pitch + block * 2 * kRowBytes;
        for (int64_t i = 0; i < kRowBytes; ++i) {
            const int index =
                (indices[(offset + i) / SparseIndices::kPerByte] >> (i % SparseIndices::kPerByte * 2)) & 3;
            dense[i / 2 * 4 + (index + i % 2) % 4] += weights[offset + i];
        }
    });
}

// The chip's integer sums saturate.
int32_t addSaturating(int32_t a, int32_t b) {
    const auto sum = static_cast<int32_t>(static_cast<uint32_t>(a) + static_cast<uint32_t>(b));
    return ((a ^ sum) & (b ^ sum)) < 0 ? (a >> 31) ^ INT32_MAX : sum;
}

void addRow(int32_t* sums, const int32_t* start, const float* partial, int64_t columns) {
    int32_t row[kSumColumns];
    for (int64_t i = 0; i < kSumColumns; ++i) row[i] = addSaturating(start[i], static_cast<int32_t>(partial[i]));
    if (columns >= kSumColumns) {
        std::memcpy(sums, row, sizeof(row));
    } else {
        std::memcpy(sums, row, columns * kSumBytes);
    }
}

// `widened` gives the whole product in floats, with its sums in scratch memory laid out like L0C.
void accumulateIntegers(const CubeProduct& product, Core& core, numeric::Product widened) {
    static constexpr int32_t kZeros[kSumColumns] = {};
    auto* sums = core.at<int32_t>(Space::L0C, product.sums);
    const auto* bias = core.at<const int32_t>(Space::Bias, product.bias);
    const int64_t panel = product.sumsAcross() / kSumBytes;
    const auto* a = static_cast<const float*>(widened.a.data);
    const auto* b = static_cast<const float*>(widened.b.data);
    // The padding of the last panel is converted too, though never stored.
    std::fill_n(widened.c.data + (blocksOf(product.n, kSumColumns) - 1) * panel, panel, 0.0F);
    widened.start = Start::Zero;
    for (int64_t done = 0; done < product.k; done += kExactDepth) {
        widened.k = std::min(kExactDepth, product.k - done);
        widened.a.data = a + done;
        widened.b.data = b + done;
        numeric::multiply(widened);
        const Start start = done == 0 ? product.start : Start::Sums;
        for (int64_t column = 0; column < product.n; column += kSumColumns) {
            for (int64_t row = 0; row < product.m; ++row) {
                const int64_t at = column / kSumColumns * panel + row * kSumColumns;
                const int32_t* from = start == Start::Sums ? sums + at : start == Start::Bias ? bias + column : kZeros;
                addRow(sums + at, from, widened.c.data + at, product.n - column);
            }
        }
    }
}

void multiply(const CubeProduct& product, Core& core) {
    const bool integers = product.a.type == Int8 || product.a.type == Int4;
    if (integers && !product.sparse && numeric::dotUnitForBytes() != numeric::DotUnit::None) {
        return accumulateByDots(product, core);
    }
    numeric::Product floats{
        .m = product.m,
        .n = product.n,
        .k = product.k,
        .a = {},
        .b = {},
        .c = numeric::fractalSums(core.at<float>(Space::L0C, product.sums), blocksOf(product.m, kRows)),
        .start = product.start,
        .bias = core.at<const float>(Space::Bias, product.bias),
        .rounding = product.rounding,
        .addsByFractals = !integers};
    if (bitsOf(product.a.type) >= 16) {
        floats.a = inPlace(core, Space::L0A, product.a);
        floats.b = inPlace(core, Space::L0B, product.b);
        return numeric::multiply(floats);
    }

    thread_local numeric::Scratch scratch;
    const int64_t pitch = blocksOf(product.k, kWidestRow) * kWidestRow;
    const int64_t sumCount = blocksOf(product.n, kSumColumns) * product.sumsAcross() / kSumBytes;
    float* a = scratch.reserve((product.m + product.n) * pitch + sumCount);
    float* b = a + product.m * pitch;
    widen(core, Space::L0A, product.a, product.m, product.k, a, pitch);
    if (product.sparse) {
        widenSparse(core, product, b, pitch);
    } else {
        widen(core, Space::L0B, product.b, product.n, product.k, b, pitch);
    }
    floats.a = rowMajor(a, pitch);
    floats.b = rowMajor(b, pitch);
    if (product.scaled) return multiplyScaled(product, core, floats, a, b, pitch);
    if (!integers) return numeric::multiply(floats);
    floats.c.data = b + product.n * pitch;
    accumulateIntegers(product, core, floats);
}

}  // namespace

void compute(const CubeProduct& product, Core& core) {
    multiply(product, core);
    if (!product.saturates) return;
    for (int64_t column = 0; column < product.n; column += kSumColumns) {
        auto* panel = core.at<float>(Space::L0C, product.sums + column / kSumColumns * product.sumsAcross());
        for (int64_t row = 0; row < product.m; ++row) {
            saturate(panel + row * kSumColumns, std::min(kSumColumns, product.n - column),
                     std::numeric_limits<float>::max());
        }
    }
}

}  // namespace belay::isa::cube
