// Floating-point types narrower than float. They store their bits and compute through float.
#pragma once

#include <cstdint>
#include <type_traits>

namespace belay {

enum class Rounding : uint8_t { NearestEven, Down, Up, NearestAway, TowardZero, ToOdd };

// A binary format with a sign bit and subnormals. Without infinities, only the all-ones magnitude is NaN.
template <typename BitsType, int exponentBits, int fractionBits, bool hasInfinity = true>
struct BinaryFormat {
    using Bits = BitsType;
    static constexpr int kBias = (1 << (exponentBits - 1)) - 1;
    static constexpr uint32_t kSign = 1U << (exponentBits + fractionBits);
    static constexpr uint32_t kNan = kSign - 1;
    static constexpr uint32_t kOverflow = hasInfinity ? kSign - (1U << fractionBits) : kNan;
    static constexpr uint32_t kLargest = kOverflow - 1;

    static constexpr float decode(Bits bits) {
        const uint32_t sign = (bits & kSign) != 0 ? 0x80000000U : 0;
        const uint32_t magnitude = bits & kNan;
        if (magnitude > kLargest) {
            return __builtin_bit_cast(float,
                                      sign | (hasInfinity && magnitude == kOverflow ? 0x7F800000U : 0x7FC00000U));
        }
        if (kBias == 127 || magnitude >= (1U << fractionBits)) {
            return __builtin_bit_cast(float, sign | ((magnitude << (23 - fractionBits)) + ((127U - kBias) << 23)));
        }
        const float unit = __builtin_bit_cast(float, static_cast<uint32_t>(128 - kBias - fractionBits) << 23);
        return (sign != 0 ? -unit : unit) * static_cast<float>(magnitude);
    }

    // Rounds once, from a double, so that a float, a double or a 32-bit integer is never rounded twice.
    static constexpr Bits encode(double value, Rounding rounding = Rounding::NearestEven) {
        constexpr uint64_t kHiddenBit = uint64_t{1} << 52;
        const auto wide = __builtin_bit_cast(uint64_t, value);
        const bool negative = (wide >> 63) != 0;
        const uint32_t sign = negative ? kSign : 0;
        const int exponent = static_cast<int>((wide >> 52) & 0x7FF);
        const uint64_t fraction = wide & (kHiddenBit - 1);
        if (exponent == 0x7FF) return static_cast<Bits>(sign | (fraction != 0 ? kNan : kOverflow));

        const int biased = exponent - 1023 + kBias;
        const int subnormalShift = biased < 1 ? 1 - biased : 0;
        const int shift = 52 - fractionBits + (subnormalShift < fractionBits + 4 ? subnormalShift : fractionBits + 4);
        const uint64_t significand = exponent != 0 ? fraction | kHiddenBit : fraction;
        const uint64_t dropped = significand & ((uint64_t{1} << shift) - 1);
        const uint64_t tie = uint64_t{1} << (shift - 1);
        // A carry out of the fraction lands in the exponent, which is the right result.
        uint64_t magnitude =
            (significand >> shift) + (biased < 1 ? 0 : static_cast<uint64_t>(biased - 1) << fractionBits);

        const bool nearest = rounding == Rounding::NearestEven || rounding == Rounding::NearestAway;
        const bool outward = rounding == (negative ? Rounding::Down : Rounding::Up);
        if (nearest) {
            const bool tieGoesUp = rounding == Rounding::NearestAway || (magnitude & 1) != 0;
            magnitude += dropped > tie || (dropped == tie && tieGoesUp) ? 1 : 0;
        } else if (dropped != 0) {
            magnitude = rounding == Rounding::ToOdd ? magnitude | 1 : magnitude + (outward ? 1 : 0);
        }
        if (magnitude > kLargest) magnitude = nearest || outward ? kOverflow : kLargest;
        return static_cast<Bits>(sign | magnitude);
    }
};

struct HalfFormat : BinaryFormat<uint16_t, 5, 10> {};
struct BFloat16Format : BinaryFormat<uint16_t, 8, 7> {};
struct Fp8E5M2Format : BinaryFormat<uint8_t, 5, 2> {};
struct Fp8E4M3Format : BinaryFormat<uint8_t, 4, 3, false> {};

template <typename FormatType>
struct NarrowFloat {
    using Format = FormatType;
    using Bits = typename Format::Bits;

    Bits bits;

    NarrowFloat() = default;
    template <typename T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
    constexpr NarrowFloat(T value) : bits(Format::encode(static_cast<double>(value))) {}
    template <typename Other>
    constexpr explicit NarrowFloat(NarrowFloat<Other> value) : NarrowFloat(static_cast<float>(value)) {}
    constexpr operator float() const { return Format::decode(bits); }

    static constexpr NarrowFloat fromBits(Bits bits) { return __builtin_bit_cast(NarrowFloat, bits); }

    constexpr NarrowFloat operator-() const { return fromBits(static_cast<Bits>(bits ^ Format::kSign)); }
    constexpr NarrowFloat& operator+=(float other) { return *this = static_cast<float>(*this) + other; }
    constexpr NarrowFloat& operator-=(float other) { return *this = static_cast<float>(*this) - other; }
    constexpr NarrowFloat& operator*=(float other) { return *this = static_cast<float>(*this) * other; }
    constexpr NarrowFloat& operator/=(float other) { return *this = static_cast<float>(*this) / other; }
};

// Two values of one narrow type give that type. Any other mix computes in float or wider.
template <typename Format>
constexpr NarrowFloat<Format> operator+(NarrowFloat<Format> a, NarrowFloat<Format> b) {
    return a += b;
}
template <typename Format>
constexpr NarrowFloat<Format> operator-(NarrowFloat<Format> a, NarrowFloat<Format> b) {
    return a -= b;
}
template <typename Format>
constexpr NarrowFloat<Format> operator*(NarrowFloat<Format> a, NarrowFloat<Format> b) {
    return a *= b;
}
template <typename Format>
constexpr NarrowFloat<Format> operator/(NarrowFloat<Format> a, NarrowFloat<Format> b) {
    return a /= b;
}

using Half = NarrowFloat<HalfFormat>;
using BFloat16 = NarrowFloat<BFloat16Format>;
using Fp8E5M2 = NarrowFloat<Fp8E5M2Format>;
using Fp8E4M3 = NarrowFloat<Fp8E4M3Format>;

}  // namespace belay
