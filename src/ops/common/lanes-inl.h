// Moves a group of matrices between memory and lanes. Include this after hwy/foreach_target.h.
#if defined(BELAY_OPS_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BELAY_OPS_LANES_INL_H
#undef BELAY_OPS_LANES_INL_H
#else
#define BELAY_OPS_LANES_INL_H
#endif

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

// The matrices lie `stride` floats apart.
HWY_INLINE void loadLanes(const float* matrices, int64_t stride, std::span<const LaneChunk> chunks, Slot* slots) {
    for (const LaneChunk& chunk : chunks) {
        for (int64_t part = 0; part < kMaxLanes; part += kLanes) {
            Slot square[kLanes];
            simd::loadTransposed(matrices + chunk.offset + part, stride, square);
            BELAY_UNROLL
            for (int64_t i = 0; i < kLanes; ++i) slots[chunk.slots[part + i]] = square[i];
        }
    }
}

HWY_INLINE void storeLanes(const Slot* slots, std::span<const LaneChunk> chunks, float* matrices, int64_t stride) {
    for (const LaneChunk& chunk : chunks) {
        for (int64_t part = 0; part < kMaxLanes; part += kLanes) {
            Slot square[kLanes];
            BELAY_UNROLL
            for (int64_t i = 0; i < kLanes; ++i) square[i] = slots[chunk.slots[part + i]];
            simd::transposeSquare(square);
            float* target = matrices + chunk.offset + part;
            BELAY_UNROLL
            for (int64_t i = 0; i < kLanes; ++i) hn::StoreU(square[i], LaneTag(), target + i * stride);
        }
    }
}

HWY_INLINE float laneOf(const Slot& slot, int64_t lane) {
    HWY_ALIGN float values[kLanes];
    hn::Store(slot, LaneTag(), values);
    return values[lane];
}

}  // namespace belay::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
