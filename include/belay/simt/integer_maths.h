// The arithmetic on integers and their bits behind both spellings of the SIMT API.
#pragma once

#include <cstdint>
#include <type_traits>

#include "belay/inline.h"

namespace belay::simt {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

// The upper half of the full product.
template <typename T>
BELAY_INLINE T highProduct(T x, T y) {
    if constexpr (sizeof(T) == 4) {
        using Wide = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
        return static_cast<T>((Wide{x} * y) >> 32);
    } else {
        using Wide = std::conditional_t<std::is_signed_v<T>, Int128, Uint128>;
        return static_cast<T>((Wide{x} * y) >> 64);
    }
}

// The most negative number is its own magnitude.
template <typename T>
BELAY_INLINE T magnitudeOf(T x) {
    return x < 0 ? static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(x)) : x;
}

template <typename T>
BELAY_INLINE int leadingZeros(T x) {
    if (x == 0) return 8 * sizeof(T);
    return sizeof(T) == 4 ? __builtin_clz(static_cast<uint32_t>(x)) : __builtin_clzll(static_cast<uint64_t>(x));
}

template <typename T>
BELAY_INLINE T reversedBits(T x) {
#if __has_builtin(__builtin_bitreverse64)
    const uint64_t bits = __builtin_bitreverse64(x);
#else
    uint64_t bits = 0;
    for (int i = 0; i < 64; ++i) bits |= ((uint64_t{x} >> i) & 1) << (63 - i);
#endif
    return static_cast<T>(bits >> (64 - 8 * sizeof(T)));
}

// Each of the selector's low nibbles picks one of the eight bytes of `low` and `high`.
BELAY_INLINE uint32_t pickBytes(uint32_t low, uint32_t high, uint32_t selector) {
    const uint64_t bytes = uint64_t{high} << 32 | low;
    uint32_t picked = 0;
    for (int i = 0; i < 4; ++i)
        picked |= static_cast<uint32_t>((bytes >> (8 * ((selector >> (4 * i)) & 7))) & 0xFF) << (8 * i);
    return picked;
}

}  // namespace belay::simt
