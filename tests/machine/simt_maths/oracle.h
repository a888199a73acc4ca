// Binary formats from their definition, in long double.
#pragma once

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "belay/simt/vector_types.h"

namespace belay::test {

using Real = long double;
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
inline constexpr float kNotANumber = std::numeric_limits<float>::quiet_NaN();

// In the order of the suffixes _rn, _rz, _rd, _ru, _rna and _ro.
enum Way { kEven, kZero, kDown, kUp, kAway, kOdd };

inline Real wholeOf(Real x, int way) {
    if (way == kOdd)
        return x == std::trunc(x) || std::fmod(std::trunc(x), 2) != 0 ? std::trunc(x)
                                                                      : std::trunc(x) + std::copysign(1, x);
    return way == kEven   ? std::rint(x)
           : way == kZero ? std::trunc(x)
           : way == kDown ? std::floor(x)
           : way == kUp   ? std::ceil(x)
                          : std::round(x);
}

struct Format {
    int fractionBits;
    int bias;

    // Rounds as if the exponent had no upper limit, and then overflows.
    Real rounded(Real x, int way = kEven) const {
        if (!std::isfinite(x) || x == 0) return x;
        const int place = std::max(std::ilogb(x), 1 - bias) - fractionBits;
        const Real result = std::scalbn(wholeOf(std::scalbn(x, -place), way), place);
        return std::ilogb(result) > bias ? x * kInfinity : result;
    }

    Real valueOf(uint16_t code) const {
        const int exponent = (code & 0x7FFF) >> fractionBits, fraction = code % (1 << fractionBits);
        const Real magnitude = exponent == 2 * bias + 1 ? (fraction == 0 ? kInfinity : kNotANumber)
                                                        : std::ldexp(fraction + (exponent == 0 ? 0 : 1 << fractionBits),
                                                                     std::max(exponent, 1) - bias - fractionBits);
        return code >> 15 != 0 ? -magnitude : magnitude;
    }
};

template <typename T>
inline constexpr Format kFormat = std::is_same_v<T, half>    ? Format{10, 15}
                                  : std::is_same_v<T, float> ? Format{23, 127}
                                                             : Format{7, 127};

template <typename T>
Real exact(T x) {
    if constexpr (std::is_arithmetic_v<T>) {
        return x;
    } else {
        return kFormat<T>.valueOf(x.bits);
    }
}

// NaN matches only NaN, and a zero only the zero of its sign.
inline bool same(Real a, Real b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}
#define ASSERT_SAME(found, expected) ASSERT_PRED2(same, exact(found), expected)
#define EXPECT_SAME(found, expected) EXPECT_PRED2(same, exact(found), expected)

inline Real withoutSubnormal(Real x) { return std::fabs(x) < 0x1p-126L ? std::copysign(0, x) : x; }

// Every code of a 16-bit type. Of a wider one, the edges, and numbers of all sizes with many ties among them.
template <typename T>
std::vector<T> makeSamples() {
    std::vector<T> values;
    std::mt19937_64 random(7);
    if constexpr (sizeof(T) == 2) {
        for (uint32_t code = 0; code < 0x10000; ++code) values.push_back(T::fromBits(code));
    } else if constexpr (std::is_integral_v<T>) {
        values = {0, 65504, 65519, 65520, 65535, 65536, std::numeric_limits<T>::max(), std::numeric_limits<T>::min()};
        for (int i = 0; i < 6000; ++i) {
            const uint64_t leading = random() >> (64 - std::array{9, 12, 25}.at(i % 3));
            const uint64_t number = (leading << random() % (8 * sizeof(T) - 8)) + random() % 3 - 1;
            values.push_back(static_cast<T>(i % 2 == 0 ? number : 0 - number));
        }
    } else {
        values = {0.0F,    -0.0F,    kInfinity, -kInfinity,      kNotANumber, 65519.99F,
                  65520,   -65535,   65536,     0x1p31F,         -0x1p31F,    0x1p32F,
                  0x1p63F, -0x1p63F, 0x1p64F,   0x1.FFFFFEp127F, 0x1p-149F,   0x1p-25F};
        for (int i = 0; i < 3000; ++i) {
            values.push_back(std::bit_cast<float>(static_cast<uint32_t>(random() << i % 16)));
            values.push_back(std::ldexp(static_cast<float>(static_cast<int>(random() % 8191) - 4095), i % 40 - 36));
        }
    }
    return values;
}
template <typename T>
const std::vector<T>& samples() {
    static const std::vector<T> kValues = makeSamples<T>();
    return kValues;
}

}  // namespace belay::test
