#include "numeric/stream_copy.h"

#include <algorithm>
#include <cstring>

#include "numeric/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numeric/stream_copy.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace belay::numeric::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <bool pastCache>
HWY_INLINE void copyLine(uint8_t* to, const uint8_t* from) {
    constexpr hn::ScalableTag<uint8_t> kBytes;
#pragma GCC unroll 4
    for (size_t i = 0; i < kCacheLineBytes; i += hn::MaxLanes(kBytes)) {
        if constexpr (pastCache) {
            hn::Stream(hn::LoadU(kBytes, from + i), kBytes, to + i);
        } else {
            hn::StoreU(hn::LoadU(kBytes, from + i), kBytes, to + i);
        }
    }
}

template <bool pastCache>
HWY_INLINE void copyLines(uint8_t* to, const uint8_t* from, size_t bytes, const StreamPlan plan) {
    constexpr int kIntoSecondLevel = 2;
    size_t done = pastCache ? std::min(bytes, -reinterpret_cast<uintptr_t>(to) % kCacheLineBytes) : 0;
    if (done != 0) std::memcpy(to, from, done);
    const size_t end = bytes - (bytes - done) % kCacheLineBytes;
    for (size_t fetched = 0; done < end; fetched += kCacheLineBytes) {
        for (size_t i = 0; i < plan.fetchCount; ++i) __builtin_prefetch(plan.fetches[i] + fetched, 0, kIntoSecondLevel);
        const size_t stop = std::min(end, done + plan.linesPerFetch * kCacheLineBytes);
        for (; done < stop; done += kCacheLineBytes) copyLine<pastCache>(to + done, from + done);
    }
    if (done != bytes) std::memcpy(to + done, from + done, bytes - done);
    if constexpr (pastCache) hwy::FlushStream();
}

void copyByPlan(uint8_t* to, const uint8_t* from, size_t bytes, const StreamPlan& plan) {
    plan.pastCache ? copyLines<true>(to, from, bytes, plan) : copyLines<false>(to, from, bytes, plan);
}

}  // namespace belay::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace belay::numeric {

HWY_EXPORT(copyByPlan);

void copyStreaming(std::byte* to, const std::byte* from, size_t bytes, const StreamPlan& plan) {
    HWY_DYNAMIC_DISPATCH(copyByPlan)
    (reinterpret_cast<uint8_t*>(to), reinterpret_cast<const uint8_t*>(from), bytes, plan);
}

}  // namespace belay::numeric
#endif
