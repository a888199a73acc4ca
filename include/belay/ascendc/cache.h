// The scalar unit's data cache, and the accesses to global memory that get past it.
#pragma once

#include "belay/ascendc/tensor.h"

namespace AscendC {

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

}  // namespace AscendC

namespace belay::device {

void flushCache(const Operand& at, AscendC::CacheLine extent, AscendC::DcciDst target);
void discardCache();

enum class Uncached : uint8_t {
    Read,
    Write,
    Add,
    Max,
    Min,
    Exchange,
    CompareAndSwap,
    And,
    Or,
    Xor,
    CountUp,
    CountDown
};

// Values are the bits of an element. Returns what the element held.
uint64_t accessUncached(Uncached access, const volatile void* address, ElementType type, uint64_t value,
                        uint64_t expected);

template <typename T>
BELAY_INLINE T uncached(Uncached access, const volatile __gm__ T* address, T value = {}, T expected = {}) {
    const uint64_t bits =
        accessUncached(access, plain(address), kElementType<T>, scalarBits(value), scalarBits(expected));
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof value);
    return value;
}

}  // namespace belay::device

namespace AscendC {

template <typename T, CacheLine entireType, DcciDst dcciDst = DcciDst::CACHELINE_OUT>
BELAY_INLINE void DataCacheCleanAndInvalid(const GlobalTensor<T>& dst) {
    belay::device::flushCache(dst.operand(), entireType, dcciDst);
}
template <typename T, CacheLine entireType, DcciDst dcciDst>
BELAY_INLINE void DataCacheCleanAndInvalid(const LocalTensor<T>& dst) {
    belay::device::flushCache(dst.operand(), entireType, dcciDst);
}

// Hints, with no effect on results. A preload is complete at once.
template <typename T>
BELAY_INLINE void DataCachePreload(const GlobalTensor<uint64_t>& /*src*/, T /*cacheOffset*/) {}
BELAY_INLINE void ICachePreLoad(int64_t /*preFetchLen*/) {}
BELAY_INLINE int64_t GetICachePreloadStatus() { return 0; }

template <typename T>
BELAY_INLINE std::remove_cv_t<T> ReadGmByPassDCache(__gm__ T* addr) {
    return belay::device::uncached<std::remove_cv_t<T>>(belay::device::Uncached::Read, addr);
}
template <typename T>
BELAY_INLINE void WriteGmByPassDCache(__gm__ T* addr, T value) {
    belay::device::uncached<T>(belay::device::Uncached::Write, addr, value);
}

template <typename T>
BELAY_INLINE T AtomicAdd(__gm__ T* address, T value) {
    return belay::device::uncached<T>(belay::device::Uncached::Add, address, value);
}
template <typename T>
BELAY_INLINE T AtomicMax(__gm__ T* address, T value) {
    return belay::device::uncached<T>(belay::device::Uncached::Max, address, value);
}
template <typename T>
BELAY_INLINE T AtomicMin(__gm__ T* address, T value) {
    return belay::device::uncached<T>(belay::device::Uncached::Min, address, value);
}
template <typename T>
BELAY_INLINE T AtomicExch(__gm__ T* address, T value) {
    return belay::device::uncached<T>(belay::device::Uncached::Exchange, address, value);
}
template <typename T>
BELAY_INLINE T AtomicCas(__gm__ T* address, T value1, T value2) {
    return belay::device::uncached<T>(belay::device::Uncached::CompareAndSwap, address, value2, value1);
}

}  // namespace AscendC
