// Cholesky for small matrices, one to a SIMD lane.
#pragma once

#include "ops/cholesky/host.h"
#include "ops/common/lanes.h"

namespace belay::ops {

// An element outside the triangle gets the slot after all others.
constexpr int64_t slotOfElement(int64_t element, int64_t n, bool upper) {
    const int64_t row = upper ? element % n : element / n;
    const int64_t column = upper ? element / n : element % n;
    return column <= row ? row * (row + 1) / 2 + column : n * (n + 1) / 2;
}

// Where the floats of a dense matrix go among the slots, which hold the lower factor row after row.
struct CholeskyLanePlan {
    CholeskyLanePlan(int64_t order, bool upperTriangle);

    int64_t n;
    bool upper;
    int32_t spareSlot;                // takes what is not read, and holds zero for what is cleared
    std::vector<LaneChunk> triangle;  // the chunks that touch the triangle
    std::vector<int64_t> cleared;     // the offsets of the others
    std::vector<int64_t> inputLines;
    std::vector<int64_t> outputLines;
};

// `count` is whole groups. Matrices are dense, and take at least kFewestInPlace floats with their padding.
std::optional<NotPositiveDefinite> choleskyInLanes(const CholeskyLanePlan& plan, const float* in, int64_t inStride,
                                                   float* out, int64_t outStride, int64_t count);

}  // namespace belay::ops
