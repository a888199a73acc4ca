#include "ops/solver/host.h"

#include <optional>

#include "ops/common/ranges.h"
#include "ops/solver/host_blocked.h"
#include "ops/solver/host_columns.h"
#include "ops/solver/host_lanes.h"

namespace belay::ops {
namespace {

// Sixteen matrices soon outgrow L1, and columns of sixteen rows take fewer steps.
constexpr int64_t kLargestInverseInWideLanes = 12;
static_assert(kLargestInverseInWideLanes >= kSmallestInverseByColumns);

// For mixed pitches, tiny rows and the last matrices of a batch: one group, through dense copies.
void invertStaged(const InverseLanePlan& dense, const Matrix& in, const Matrix& out, int64_t count, int32_t* info) {
    thread_local numeric::Scratch scratch;
    const int64_t width = 2 * in.rows;
    const int64_t lanes = numeric::vectorFloats();
    const int64_t stride = std::max(in.rows * width, kFewestInPlace);
    float* staged = scratch.reserve(lanes * stride);
    for (int64_t lane = 0; lane < lanes; ++lane) {
        const float* source = in.inBatch(std::min(lane, count - 1)).data;
        for (int64_t row = 0; row < in.rows; ++row)
            std::copy_n(source + row * in.pitch, width, staged + lane * stride + row * width);
    }
    int32_t groupInfo[kMostHostLanes];
    invertInLanes(dense, staged, staged, stride, lanes, groupInfo);
    for (int64_t lane = 0; lane < count; ++lane) {
        float* target = out.inBatch(lane).data;
        for (int64_t row = 0; row < in.rows; ++row)
            std::copy_n(staged + lane * stride + row * width, width, target + row * out.pitch);
        info[lane] = groupInfo[lane];
    }
}

void invertSmall(const Matrix& in, const Matrix& out, int64_t count, double cycles, int32_t* info) {
    const int64_t n = in.rows;
    const int64_t lanes = numeric::vectorFloats();
    const bool dense = in.pitch == 2 * n;
    const bool direct = in.pitch == out.pitch && (dense ? 2 * n * n : 2 * n) >= kFewestInPlace;
    const InverseLanePlan densePlan(n, 2 * n);
    std::optional<InverseLanePlan> pitchedPlan;
    if (direct && !dense) pitchedPlan.emplace(n, in.pitch);
    forEachRange(count, cycles, lanes, [&](int64_t first, int64_t end) {
        if (direct) {
            const int64_t whole = (end - first) / lanes * lanes;
            invertInLanes(pitchedPlan ? *pitchedPlan : densePlan, in.inBatch(first).data, out.inBatch(first).data,
                          n * in.pitch, whole, info + first);
            first += whole;
        }
        for (; first < end; first += lanes) {
            invertStaged(densePlan, in.inBatch(first), out.inBatch(first), std::min(lanes, end - first), info + first);
        }
    });
}

}  // namespace

int32_t factorOnHost(const Matrix& matrix, int32_t* pivots) {
    numeric::Scratch scratch;
    return factorBlocked(matrix, pivots, scratch);
}

void invertOnHost(const Matrix& in, const Matrix& out, int64_t count, int32_t* info) {
    const auto n = static_cast<double>(in.rows);
    const double cycles = n * (8 + n * (2 + n / 4));
    const bool sharedByThreads = count < numeric::threadCount();
    const int64_t largestInLanes = numeric::vectorFloats() > 8 ? kLargestInverseInWideLanes : kLargestInverseInLanes;
    if (in.parts == 2 && in.rows <= largestInLanes) return invertSmall(in, out, count, cycles, info);
    if (in.parts == 2 && in.rows <= kLargestInverseByColumns) {
        return forEachRange(count, cycles, 1, [&](int64_t first, int64_t end) {
            invertByColumns(in.inBatch(first), out.inBatch(first), end - first, info + first);
        });
    }
    forEachRange(count, cycles, 1, [&](int64_t first, int64_t end) {
        // A batch keeps its buffer, which its limit on n bounds. A single matrix may be of any size.
        thread_local numeric::Scratch kept;
        numeric::Scratch temporary;
        for (int64_t i = first; i < end; ++i) {
            info[i] = invertBlocked(in.inBatch(i), out.inBatch(i), sharedByThreads,
                                    sharedByThreads || count == 1 ? temporary : kept);
        }
    });
}

}  // namespace belay::ops
