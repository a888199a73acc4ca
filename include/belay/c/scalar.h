// The C API's arithmetic on the scalar unit, and its accesses to global memory that go past the data cache.
#pragma once

#include "belay/ascendc/builtin_scalar.h"
#include "belay/c/types.h"

namespace belay::device {

// Stores or combines an element for the call of that name. Values are its bits. Returns what it held.
uint64_t updateElement(const char* api, Uncached how, GmPointer address, uint64_t value, uint64_t expected);

template <typename T>
BELAY_INLINE T updated(const char* api, Uncached how, __gm__ T* address, T value, T expected = {}) {
    const uint64_t bits = updateElement(api, how, address, scalarBits(value), scalarBits(expected));
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

template <typename T>
constexpr T negative(T value) {
    if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(0 - static_cast<uint64_t>(value));
    } else {
        return -value;
    }
}

}  // namespace belay::device

namespace belay::c_api {

constexpr int64_t asc_popc(uint64_t value) { return bcnt1(value); }
constexpr int64_t asc_zero_bits_cnt(uint64_t value) { return bcnt0(value); }
constexpr int64_t asc_ffs(uint64_t value) { return sff1(value); }
constexpr int64_t asc_ffz(uint64_t value) { return sff0(value); }
constexpr int64_t asc_clz(uint64_t value) { return clz(value); }
constexpr int64_t asc_sflbits(int64_t value) { return sflbits(value); }
constexpr uint64_t asc_set_nthbit(uint64_t bits, int64_t index) { return sbitset1(bits, index); }
constexpr uint64_t asc_clear_nthbit(uint64_t bits, int64_t index) { return sbitset0(bits, index); }

// The rest are dav-3510's.
int32_t asc_float2int32_rn(float value);
int32_t asc_float2int32_rna(float value);
int32_t asc_float2int32_rd(float value);
int32_t asc_float2int32_ru(float value);

template <typename T>
BELAY_INLINE void asc_store_dev(__gm__ T* address, AscendC::PrimT<T> value) {
    device::updated<T>("asc_store_dev", device::Uncached::Write, address, value);
}

#define BELAY_ATOMIC(name, how, operand)                                           \
    template <typename T>                                                          \
    BELAY_INLINE T name(__gm__ T* address, AscendC::PrimT<T> value) {              \
        return device::updated<T>(#name, device::Uncached::how, address, operand); \
    }
BELAY_ATOMIC(asc_atomic_add, Add, value)
BELAY_ATOMIC(asc_atomic_sub, Add, device::negative(value))
BELAY_ATOMIC(asc_atomic_max, Max, value)
BELAY_ATOMIC(asc_atomic_min, Min, value)
BELAY_ATOMIC(asc_atomic_exch, Exchange, value)
BELAY_ATOMIC(asc_atomic_and, And, value)
BELAY_ATOMIC(asc_atomic_or, Or, value)
BELAY_ATOMIC(asc_atomic_xor, Xor, value)
BELAY_ATOMIC(asc_atomic_inc, CountUp, value)
BELAY_ATOMIC(asc_atomic_dec, CountDown, value)
#undef BELAY_ATOMIC

template <typename T>
BELAY_INLINE T asc_atomic_cas(__gm__ T* address, AscendC::PrimT<T> expected, AscendC::PrimT<T> value) {
    return device::updated<T>("asc_atomic_cas", device::Uncached::CompareAndSwap, address, value, expected);
}

}  // namespace belay::c_api
