// The codes of a few exact values in the narrowest floats, written from the formats' definitions.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "belay/element_type.h"

namespace belay::test {

inline std::array<double, 8> magnitudesOf(ElementType float4) {
    if (float4 == ElementType::Fp4E2M1) return {0, 0.5, 1, 1.5, 2, 3, 4, 6};
    return {0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75};
}

inline uint8_t float4Code(ElementType type, double value) {
    const std::array<double, 8> magnitudes = magnitudesOf(type);
    return static_cast<uint8_t>((value < 0 ? 8 : 0) |
                                (std::ranges::find(magnitudes, std::abs(value)) - magnitudes.begin()));
}

// Zero, and from 1 to 15, where the format has three bits of fraction.
inline uint8_t hiFloatCode(double value) {
    if (value == 0) return 0;
    const int exponent = std::ilogb(value);
    const auto fraction = static_cast<int>(std::ldexp(std::abs(value), 3 - exponent)) - 8;
    return static_cast<uint8_t>((value < 0 ? 0x80 : 0) | std::array{0x08, 0x10, 0x20, 0x28}.at(exponent) | fraction);
}

// A value that a type of MmadMx holds exactly, chosen by `pick`.
inline double scaledElement(ElementType type, unsigned pick) {
    const double magnitude = bitsOf(type) == 4 ? magnitudesOf(type)[pick % 8] : pick % 8;
    return pick / 8 % 2 == 0 ? magnitude : -magnitude;
}

}  // namespace belay::test
