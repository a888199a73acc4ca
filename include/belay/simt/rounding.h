// The conversions of SIMT code, and the rules by which half and bfloat16_t saturate.
#pragma once

#include "belay/simt/float_maths.h"
#include "belay/simt/vector_types.h"

namespace belay::simt {

// Which bits of CTRL turn an infinite result into the largest number, and a NaN into zero.
enum class Saturation : uint8_t {
    Never,
    Plain,     // CTRL[48] while CTRL[60] is set: arithmetic, and a narrowing conversion
    Asked,     // the same, and always while CTRL[60] is clear: the _sat forms
    Widening,  // CTRL[48] alone: half to bfloat16_t, and rounding within a type
};

// The result that the running core gives for an infinity or a NaN. Only those pay for a look at CTRL.
[[gnu::pure, gnu::cold]] uint16_t settleSpecial(uint16_t bits, uint16_t infinity, Saturation rule) noexcept;

// A number beyond the exponent's range becomes infinite, even by a rounding that points away from there.
[[gnu::const]] uint16_t roundToHalf(float x, Rounding rounding) noexcept;
[[gnu::const]] uint16_t roundToBFloat16(float x, Rounding rounding) noexcept;
[[gnu::const]] float roundToFloat(uint64_t magnitude, bool isNegative, Rounding rounding) noexcept;

template <typename T>
inline constexpr bool kIsHalf = std::is_same_v<T, half>;
template <typename T>
inline constexpr uint16_t kInfinityBits = kIsHalf<T> ? 0x7C00 : 0x7F80;

template <typename T>
BELAY_INLINE uint16_t narrowBits(T x) {
    return __builtin_bit_cast(uint16_t, x);
}
template <typename T>
BELAY_INLINE T fromNarrowBits(uint32_t bits) {
    return __builtin_bit_cast(T, static_cast<uint16_t>(bits));
}

template <typename T>
BELAY_INLINE float widened(T x) {
    if constexpr (std::is_same_v<T, bfloat16_t>) {
        return __builtin_bit_cast(float, uint32_t{narrowBits(x)} << 16);
    } else {
        return static_cast<float>(x);
    }
}

template <typename T>
BELAY_INLINE T settled(uint16_t bits, Saturation rule) {
    if (__builtin_expect((bits & 0x7FFF) >= kInfinityBits<T>, 0)) bits = settleSpecial(bits, kInfinityBits<T>, rule);
    return fromNarrowBits<T>(bits);
}

template <typename T, Rounding rounding = Rounding::NearestEven>
BELAY_INLINE T narrowed(float x, Saturation rule) {
    if constexpr (rounding != Rounding::NearestEven) {
        return settled<T>(kIsHalf<T> ? roundToHalf(x, rounding) : roundToBFloat16(x, rounding), rule);
    } else if constexpr (kIsHalf<T>) {
        return settled<T>(narrowBits(static_cast<half>(x)), rule);
    } else {
        const auto bits = __builtin_bit_cast(uint32_t, x);
        return settled<T>(__builtin_isnan(x) ? 0x7FFF : (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16, rule);
    }
}

template <Rounding rounding>
BELAY_INLINE float wholeNumber(float x) {
    if constexpr (rounding == Rounding::NearestEven) return __builtin_rintf(x);
    if constexpr (rounding == Rounding::NearestAway) return __builtin_roundf(x);
    if constexpr (rounding == Rounding::Down) return __builtin_floorf(x);
    if constexpr (rounding == Rounding::Up) return __builtin_ceilf(x);
    return __builtin_truncf(x);
}

// Clamps, whatever CTRL says, and takes NaN for zero.
template <typename Integer>
BELAY_INLINE Integer truncatedTo(float x) {
    constexpr int kBits = 8 * sizeof(Integer) - (std::is_signed_v<Integer> ? 1 : 0);
    constexpr auto kMost = static_cast<Integer>(~uint64_t{0} >> (64 - kBits));
    constexpr Integer kLeast = ~kMost;
    if (x >= 2 * static_cast<float>(uint64_t{1} << (kBits - 1))) return kMost;
    if (x > static_cast<float>(kLeast)) return static_cast<Integer>(x);
    return __builtin_isnan(x) ? 0 : kLeast;
}

template <Rounding rounding, typename Integer>
BELAY_INLINE float integerToFloat(Integer x) {
    if constexpr (rounding == Rounding::NearestEven) return static_cast<float>(x);
    const auto bits = static_cast<uint64_t>(x);
    const bool isNegative = std::is_signed_v<Integer> && (bits >> 63) != 0;
    return roundToFloat(isNegative ? 0 - bits : bits, isNegative, rounding);
}

// Between any two of float, half, bfloat16_t and the integers of 32 and 64 bits. Within a type it rounds to a whole
// number.
template <typename To, Rounding rounding, bool asksSaturation = false, typename From>
BELAY_INLINE To convert(From x) {
    constexpr Saturation kNarrowing = asksSaturation ? Saturation::Asked : Saturation::Plain;
    if constexpr (std::is_integral_v<To>) {
        return truncatedTo<To>(rounding == Rounding::TowardZero ? widened(x) : wholeNumber<rounding>(widened(x)));
    } else if constexpr (std::is_same_v<To, float>) {
        if constexpr (std::is_integral_v<From>) {
            return integerToFloat<rounding>(x);
        } else {
            return std::is_same_v<From, float> ? wholeNumber<rounding>(widened(x)) : widened(x);
        }
    } else if constexpr (std::is_integral_v<From>) {
        // The chip takes 64 bits through float, and so rounds twice. Float holds every integer that half can reach.
        constexpr bool kRoundsOnce = sizeof(From) == 4 && !kIsHalf<To>;
        return narrowed<To, rounding>(integerToFloat<(kRoundsOnce ? Rounding::ToOdd : rounding)>(x), kNarrowing);
    } else if constexpr (std::is_same_v<To, From>) {
        return narrowed<To>(wholeNumber<rounding>(widened(x)), Saturation::Widening);
    } else {
        return narrowed<To, rounding>(widened(x), kIsHalf<From> ? Saturation::Widening : kNarrowing);
    }
}

}  // namespace belay::simt
