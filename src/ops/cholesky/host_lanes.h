// Cholesky for small matrices, one to a SIMD lane.
#pragma once

#include "ops/cholesky/host.h"
#include "ops/common/lanes.h"

namespace belay::ops {

// Where the floats of a dense matrix go among the slots, which hold the lower factor row after row.
struct CholeskyLanePlan {
    CholeskyLanePlan(int64_t order, bool upper);

    int64_t n;
    int32_t spareSlot;                // takes what is not read, and holds zero for what is cleared
    std::vector<LaneChunk> triangle;  // the chunks that touch the triangle
    std::vector<int64_t> cleared;     // the offsets of the others
};

// `count` is a multiple of kMaxLanes. Matrices are dense, and take at least kMaxLanes floats with their padding.
std::optional<NotPositiveDefinite> choleskyInLanes(const CholeskyLanePlan& plan, const float* in, int64_t inStride,
                                                   float* out, int64_t outStride, int64_t count);

}  // namespace belay::ops
