// Moves a group of matrices between memory and lanes. Include this after hwy/foreach_target.h.
#if defined(BELAY_OPS_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BELAY_OPS_LANES_INL_H
#undef BELAY_OPS_LANES_INL_H
#else
#define BELAY_OPS_LANES_INL_H
#endif

#include <algorithm>
#include <span>

#include "numeric/transpose-inl.h"
#include "ops/common/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace belay::ops::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
namespace simd = numeric::HWY_NAMESPACE;

using LaneTag = simd::SquareTag;
using Slot = simd::SquareRow;
inline constexpr int64_t kLanes = simd::kSquare;

// Moves the first `floats` of each matrix of a group, or a whole vector where that is at most kFewestInPlace. The
// matrices lie `stride` floats apart.
HWY_INLINE void loadSquare(const float* from, int64_t stride, int64_t floats, Slot (&square)[kLanes]) {
    const LaneTag d;
    if (kLanes <= kFewestInPlace || floats >= kLanes) return simd::loadTransposed(from, stride, square);
    BELAY_UNROLL
    for (int64_t i = 0; i < kLanes; ++i) square[i] = hn::MaskedLoad(hn::FirstN(d, floats), d, from + i * stride);
    simd::transposeSquare(square);
}

HWY_INLINE void storeSquare(Slot (&square)[kLanes], int64_t floats, float* to, int64_t stride) {
    const LaneTag d;
    simd::transposeSquare(square);
    BELAY_UNROLL
    for (int64_t i = 0; i < kLanes; ++i, to += stride) {
        kLanes <= kFewestInPlace ? hn::StoreU(square[i], d, to)
                                 : hn::BlendedStore(square[i], hn::FirstN(d, floats), d, to);
    }
}

HWY_INLINE void loadLanes(const float* matrices, int64_t stride, std::span<const LaneChunk> chunks, Slot* slots) {
    for (const LaneChunk& chunk : chunks) {
        Slot square[kLanes];
        loadSquare(matrices + chunk.offset, stride, chunk.floats, square);
        BELAY_UNROLL
        for (int64_t i = 0; i < kLanes; ++i) slots[chunk.slots[i]] = square[i];
    }
}

HWY_INLINE void storeLanes(const Slot* slots, std::span<const LaneChunk> chunks, float* matrices, int64_t stride) {
    for (const LaneChunk& chunk : chunks) {
        Slot square[kLanes];
        BELAY_UNROLL
        for (int64_t i = 0; i < kLanes; ++i) square[i] = slots[chunk.slots[i]];
        storeSquare(square, chunk.floats, matrices + chunk.offset, stride);
    }
}

// Fetches the matrices that are read or written next, a little at each step of the arithmetic on a group. The hardware
// would start only when they are first touched, with nothing left to overlap.
class Lookahead {
public:
    Lookahead(std::span<const int64_t> lines, int64_t steps)
        : lines_(lines), perStep_((std::ssize(lines) + steps - 1) / steps) {}

    void aim(const float* matrices, int64_t stride) {
        matrices_ = matrices;
        stride_ = stride;
        next_ = lines_.data();
    }

    HWY_INLINE void step() {
        const int64_t* const end = next_ + std::min(perStep_, lines_.data() + lines_.size() - next_);
        for (; next_ < end; ++next_) {
            BELAY_UNROLL
            for (int64_t lane = 0; lane < kLanes; ++lane) __builtin_prefetch(matrices_ + lane * stride_ + *next_, 0, 2);
        }
    }

private:
    std::span<const int64_t> lines_;
    int64_t perStep_;
    const float* matrices_ = nullptr;
    int64_t stride_ = 0;
    const int64_t* next_ = nullptr;
};

HWY_INLINE float laneOf(const Slot& slot, int64_t lane) {
    HWY_ALIGN float values[kLanes];
    hn::Store(slot, LaneTag(), values);
    return values[lane];
}

}  // namespace belay::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
