// Gauss-Jordan inversion of small complex matrices, one to a SIMD lane. Each lane chooses its own pivots.
#pragma once

#include "ops/common/lanes.h"

namespace belay::ops {

inline constexpr int64_t kLargestInverseInLanes = 31;

// Where the floats of a matrix go among the slots, which hold it row-major with its order padded to even.
struct InverseLanePlan {
    // A row has at least kFewestInPlace floats, or the pitch is that of a dense matrix.
    InverseLanePlan(int64_t order, int64_t pitch);

    int64_t n;
    int64_t rowElements;
    std::vector<LaneChunk> chunks;
    std::vector<int64_t> lines;
};

// `count` is whole groups. Matrices lie `stride` floats apart, which is at least kFewestInPlace.
void invertInLanes(const InverseLanePlan& plan, const float* in, float* out, int64_t stride, int64_t count,
                   int32_t* info);

}  // namespace belay::ops
