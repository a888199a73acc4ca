#include "ops/cholesky/host_lanes.h"

#include <algorithm>
#include <utility>

#include "numeric/scratch.h"
#include "numeric/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cholesky/host_lanes.cpp"
#include <hwy/foreach_target.h>

#include "numeric/gemm_tile-inl.h"
#include "ops/common/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::ops::HWY_NAMESPACE {
namespace {

// The factor is made kWidth columns at a time, left-looking, in tiles that fill the registers.
constexpr int kWidth = 4;
constexpr int kTallest = simd::kSumRegisters / kWidth;

HWY_INLINE Slot* rowOf(Slot* factor, int64_t row) { return factor + row * (row + 1) / 2; }

template <int width>
HWY_INLINE void factorDiagonal(Slot* factor, int64_t left, Slot* reciprocals) {
    Slot* rows[width];
    Slot block[width][width];
    BELAY_UNROLL
    for (int i = 0; i < width; ++i) {
        rows[i] = rowOf(factor, left + i);
        BELAY_UNROLL
        for (int j = 0; j <= i; ++j) block[i][j] = rows[i][left + j];
    }
    for (int64_t k = 0; k < left; ++k) {
        BELAY_UNROLL
        for (int i = 0; i < width; ++i) {
            BELAY_UNROLL
            for (int j = 0; j <= i; ++j) block[i][j] = hn::NegMulAdd(rows[i][k], rows[j][k], block[i][j]);
        }
    }
    BELAY_UNROLL
    for (int j = 0; j < width; ++j) {
        const Slot root = hn::Sqrt(block[j][j]);
        const Slot reciprocal = hn::Div(hn::Set(LaneTag(), 1), root);
        rows[j][left + j] = root;
        reciprocals[j] = reciprocal;
        BELAY_UNROLL
        for (int i = j + 1; i < width; ++i) {
            block[i][j] = hn::Mul(block[i][j], reciprocal);
            rows[i][left + j] = block[i][j];
            BELAY_UNROLL
            for (int k = j + 1; k <= i; ++k) block[i][k] = hn::NegMulAdd(block[i][j], block[k][j], block[i][k]);
        }
    }
}

template <int height>
HWY_INLINE void solveBelow(Slot* factor, int64_t top, int64_t left, const Slot* reciprocals) {
    const Slot* pivotRows[kWidth];
    BELAY_UNROLL
    for (int j = 0; j < kWidth; ++j) pivotRows[j] = rowOf(factor, left + j);
    Slot* rows[height];
    Slot tile[height][kWidth];
    BELAY_UNROLL
    for (int i = 0; i < height; ++i) {
        rows[i] = rowOf(factor, top + i);
        BELAY_UNROLL
        for (int j = 0; j < kWidth; ++j) tile[i][j] = rows[i][left + j];
    }
    for (int64_t k = 0; k < left; ++k) {
        Slot own[height];
        BELAY_UNROLL
        for (int i = 0; i < height; ++i) own[i] = rows[i][k];
        BELAY_UNROLL
        for (int j = 0; j < kWidth; ++j) {
            Slot pivot = pivotRows[j][k];
            BELAY_UNROLL
            for (int i = 0; i < height; ++i) tile[i][j] = hn::NegMulAdd(own[i], pivot, tile[i][j]);
            simd::keepInRegister(pivot);
        }
        BELAY_UNROLL
        for (int i = 0; i < height; ++i) simd::keepInRegister(own[i]);
    }
    BELAY_UNROLL
    for (int j = 0; j < kWidth; ++j) {
        BELAY_UNROLL
        for (int i = 0; i < height; ++i) {
            BELAY_UNROLL
            for (int k = 0; k < j; ++k) tile[i][j] = hn::NegMulAdd(tile[i][k], pivotRows[j][left + k], tile[i][j]);
            tile[i][j] = hn::Mul(tile[i][j], reciprocals[j]);
            rows[i][left + j] = tile[i][j];
        }
    }
}

template <int tallest = kTallest>
HWY_INLINE void solveRows(int64_t height, Slot* factor, int64_t top, int64_t left, const Slot* reciprocals) {
    if (height == tallest) return solveBelow<tallest>(factor, top, left, reciprocals);
    if constexpr (tallest > 1) solveRows<tallest - 1>(height, factor, top, left, reciprocals);
}

HWY_NOINLINE void factorGroup(Slot* factor, int64_t n, Lookahead& in, Lookahead& out) {
    Slot reciprocals[kWidth];
    int64_t left = 0;
    for (; left + kWidth <= n; left += kWidth) {
        factorDiagonal<kWidth>(factor, left, reciprocals);
        for (int64_t top = left + kWidth; top < n;) {
            // The last two tiles share their rows evenly, since a low one leaves the FMA units idle.
            const int64_t rest = n - top;
            const int64_t height = rest <= kTallest ? rest : std::min<int64_t>(kTallest, (rest + 1) / 2);
            in.step();
            out.step();
            solveRows(height, factor, top, left, reciprocals);
            top += height;
        }
    }
    if (n - left == 3) factorDiagonal<3>(factor, left, reciprocals);
    if (n - left == 2) factorDiagonal<2>(factor, left, reciprocals);
    if (n - left == 1) factorDiagonal<1>(factor, left, reciprocals);
}

HWY_NOINLINE std::optional<NotPositiveDefinite> findFailure(Slot* factor, int64_t n, int64_t firstMatrix) {
    for (int64_t lane = 0; lane < kLanes; ++lane) {
        for (int64_t j = 0; j < n; ++j) {
            if (!(laneOf(rowOf(factor, j)[j], lane) > 0)) return NotPositiveDefinite{firstMatrix + lane, j + 1};
        }
    }
    return std::nullopt;
}

// Up to this order a group stays in registers or close by, with no tables and no loops. That is short enough for the
// CPU to start on the next group while it waits for the square roots and divisions of this one.
constexpr int kLargestUnrolled = 8;
constexpr int kLeadFloats = 768;

template <int n, bool upper>
std::optional<NotPositiveDefinite> factorUnrolled(const float* in, int64_t inStride, float* out, int64_t outStride,
                                                  int64_t count) {
    constexpr int kSpare = n * (n + 1) / 2;
    const LaneTag d;
    const auto slotOf = [](int element) { return element < n * n ? slotOfElement(element, n, upper) : kSpare; };
    const auto startOf = [](int next) { return std::max(0, std::min<int>(next, n * n - kLanes)); };
    std::optional<NotPositiveDefinite> failure;
    for (int64_t first = 0; first < count; first += kLanes) {
        BELAY_UNROLL
        for (int at = kLeadFloats; at < kLeadFloats + kLanes * n * n; at += kLineFloats) {
            __builtin_prefetch(in + first * inStride + at, 0, 2);
            __builtin_prefetch(out + first * outStride + at, 1, 2);
        }
        Slot factor[kSpare + 1];
        Slot square[kLanes];
        BELAY_UNROLL
        for (int next = 0; next < n * n; next += kLanes) {
            loadSquare(in + first * inStride + startOf(next), inStride, n * n, square);
            BELAY_UNROLL
            for (int i = 0; i < kLanes; ++i) factor[slotOf(startOf(next) + i)] = square[i];
        }
        Slot reciprocals[n];
        factorDiagonal<n>(factor, 0, reciprocals);
        factor[kSpare] = hn::Zero(d);
        if (!hn::AllTrue(d, hn::Gt(factor[kSpare - 1], hn::Zero(d))) && !failure) [[unlikely]] {
            // A copy, so that the factor itself need not be in memory.
            Slot diagonal[kSpare];
            BELAY_UNROLL
            for (int j = 0; j < n; ++j) rowOf(diagonal, j)[j] = rowOf(factor, j)[j];
            failure = findFailure(diagonal, n, first);
        }
        BELAY_UNROLL
        for (int next = 0; next < n * n; next += kLanes) {
            BELAY_UNROLL
            for (int i = 0; i < kLanes; ++i) square[i] = factor[slotOf(startOf(next) + i)];
            storeSquare(square, std::min<int>(n * n, kLanes), out + first * outStride + startOf(next), outStride);
        }
    }
    return failure;
}

template <size_t... below>
auto unrolledFor(int64_t n, bool upper, std::index_sequence<below...>) {
    using Factor = decltype(&factorUnrolled<1, false>);
    static constexpr Factor kByOrder[][2] = {{factorUnrolled<below + 1, false>, factorUnrolled<below + 1, true>}...};
    return kByOrder[n - 1][upper];
}

}  // namespace

std::optional<NotPositiveDefinite> factorGroups(const CholeskyLanePlan& plan, const float* in, int64_t inStride,
                                                float* out, int64_t outStride, int64_t count) {
#if HWY_TARGET != HWY_SCALAR
    if (plan.n <= kLargestUnrolled) {
        return unrolledFor(plan.n, plan.upper, std::make_index_sequence<kLargestUnrolled>())(in, inStride, out,
                                                                                             outStride, count);
    }
#endif
    thread_local numeric::Scratch scratch;
    const LaneTag d;
    auto* factor = static_cast<Slot*>(static_cast<void*>(scratch.reserve((plan.spareSlot + 1) * kLanes)));
    std::optional<NotPositiveDefinite> failure;
    int64_t tiles = 1;
    for (int64_t below = plan.n - kWidth; below > 0; below -= kWidth) tiles += (below - 1) / kTallest + 1;
    Lookahead nextIn(plan.inputLines, std::max<int64_t>(1, tiles - 1));
    Lookahead thisOut(plan.outputLines, std::max<int64_t>(1, tiles - 1));
    for (int64_t first = 0; first < count; first += kLanes) {
        nextIn.aim(in + std::min(first + kLanes, count - kLanes) * inStride, inStride);
        thisOut.aim(out + first * outStride, outStride);
        loadLanes(in + first * inStride, inStride, plan.triangle, factor);
        factorGroup(factor, plan.n, nextIn, thisOut);
        // A bad pivot spreads to every later one, so the last tells whether there was any.
        if (!hn::AllTrue(d, hn::Gt(factor[plan.spareSlot - 1], hn::Zero(d))) && !failure) {
            failure = findFailure(factor, plan.n, first);
        }
        factor[plan.spareSlot] = hn::Zero(d);
        float* matrices = out + first * outStride;
        storeLanes(factor, plan.triangle, matrices, outStride);
        for (int64_t lane = 0; lane < kLanes && !plan.cleared.empty(); ++lane) {
            for (const int64_t offset : plan.cleared) hn::StoreU(hn::Zero(d), d, matrices + lane * outStride + offset);
        }
    }
    return failure;
}

}  // namespace belay::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::ops {

CholeskyLanePlan::CholeskyLanePlan(int64_t order, bool upperTriangle)
    : n(order), upper(upperTriangle), spareSlot(static_cast<int32_t>(n * (n + 1) / 2)) {
    appendChunks(triangle, 0, n * n, spareSlot, [&](int64_t element) { return slotOfElement(element, n, upper); });
    outputLines = linesOf(triangle);
    std::erase_if(triangle, [&](const LaneChunk& chunk) {
        const bool outside = std::ranges::count(chunk.slots, spareSlot) == kMostHostLanes;
        if (outside) cleared.push_back(chunk.offset);
        return outside;
    });
    inputLines = linesOf(triangle);
}

HWY_EXPORT(factorGroups);

std::optional<NotPositiveDefinite> choleskyInLanes(const CholeskyLanePlan& plan, const float* in, int64_t inStride,
                                                   float* out, int64_t outStride, int64_t count) {
    return HWY_DYNAMIC_DISPATCH(factorGroups)(plan, in, inStride, out, outStride, count);
}

}  // namespace belay::ops
#endif
