#include "numeric/tiny_float.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace belay::numeric {
namespace {

constexpr uint8_t kHiFloatInfinity = 0x6F;
constexpr uint8_t kHiFloatNan = 0x80;

// A prefix says how many bits the exponent takes. Those are its sign and its magnitude without the leading one.
float hiFloatMagnitude(unsigned code) {
    if (code < 0x08) return code == 0 ? 0 : std::ldexp(1.0F, static_cast<int>(code) - 23);
    const int exponentBits = code >= 0x60 ? 4 : code >= 0x40 ? 3 : code >= 0x20 ? 2 : code >= 0x10 ? 1 : 0;
    const int fractionBits = std::min(3, 5 - exponentBits);
    const unsigned fraction = code & ((1U << fractionBits) - 1);
    int exponent = 0;
    if (exponentBits > 0) {
        const unsigned field = code >> fractionBits;
        const unsigned leading = 1U << (exponentBits - 1);
        const auto magnitude = static_cast<int>(leading | (field & (leading - 1)));
        exponent = (field & leading) != 0 ? -magnitude : magnitude;
    }
    return std::ldexp(static_cast<float>((1U << fractionBits) | fraction), exponent - fractionBits);
}

// The non-negative values of a type, by code and in order.
struct Values {
    template <typename MagnitudeOf>
    Values(uint8_t signBit, const MagnitudeOf& magnitudeOf) : sign(signBit) {
        for (unsigned code = 0; code < sign; ++code) byCode[code] = magnitudeOf(code);
        std::iota(ascending.begin(), ascending.end(), 0);
        std::sort(ascending.begin(), ascending.begin() + sign,
                  [&](uint8_t a, uint8_t b) { return byCode[a] < byCode[b]; });
    }

    uint8_t nearest(double magnitude, bool tiesAway) const {
        const auto above = std::partition_point(ascending.begin() + 1, ascending.begin() + sign - 1,
                                                [&](uint8_t code) { return byCode[code] < magnitude; });
        const double middle = (static_cast<double>(byCode[above[-1]]) + byCode[*above]) / 2;
        return magnitude > middle || (magnitude == middle && (tiesAway || *above % 2 == 0)) ? *above : above[-1];
    }

    uint8_t sign;
    std::array<float, 128> byCode{};
    std::array<uint8_t, 128> ascending{};
};

const Values& valuesOf(ElementType type) {
    static const Values kHiFloat(0x80, hiFloatMagnitude);
    static const Values kE2M1(
        0x8, [](unsigned code) { return std::array{0.0F, 0.5F, 1.0F, 1.5F, 2.0F, 3.0F, 4.0F, 6.0F}[code]; });
    static const Values kE1M2(0x8, [](unsigned code) { return static_cast<float>(code) / 4; });
    return type == ElementType::HiFloat8 ? kHiFloat : type == ElementType::Fp4E2M1 ? kE2M1 : kE1M2;
}

}  // namespace

float decodeTinyFloat(ElementType type, uint8_t code) {
    const Values& values = valuesOf(type);
    const int unsignedCode = code & (values.sign - 1);
    const bool hiFloat = type == ElementType::HiFloat8;
    if (hiFloat && code == kHiFloatNan) return NAN;
    const float magnitude = hiFloat && unsignedCode == kHiFloatInfinity ? INFINITY : values.byCode[unsignedCode];
    return (code & values.sign) != 0 ? -magnitude : magnitude;
}

uint8_t encodeTinyFloat(ElementType type, double value) {
    const Values& values = valuesOf(type);
    const bool hiFloat = type == ElementType::HiFloat8;
    if (std::isnan(value)) return hiFloat ? kHiFloatNan : 0;
    const uint8_t code = values.nearest(std::abs(value), hiFloat);
    // HiFloat8 has one zero.
    return std::signbit(value) && !(hiFloat && code == 0) ? code | values.sign : code;
}

}  // namespace belay::numeric
