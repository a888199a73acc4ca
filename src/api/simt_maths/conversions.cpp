// The roundings that the host has no instruction for, and what CTRL makes of infinities and NaN.
#include <bit>
#include <cmath>

#include "belay/simt/fp8_functions.h"
#include "belay/simt/narrow_maths.h"
#include "isa/control.h"
#include "numeric/tiny_float.h"

namespace belay::simt {
namespace {

isa::Saturation saturationBits() {
    machine::Core* core = machine::Core::running();
    return core != nullptr ? isa::controlOf(*core).saturation : isa::Saturation{};
}

bool saturates(Saturation rule, const isa::Saturation& bits) {
    if (rule == Saturation::Never) return false;
    return rule == Saturation::Widening || bits.global ? bits.narrowFloats : rule == Saturation::Asked;
}

numeric::Overflow overflowOf(ElementType type, Saturation rule) {
    const isa::Saturation bits = saturationBits();
    if (!saturates(rule, bits)) return numeric::Overflow::ToInfinity;
    return bits.float8Nan || type == ElementType::HiFloat8 ? numeric::Overflow::Saturate
                                                           : numeric::Overflow::SaturateKeepingNan;
}

// The product is exact. An inexact sum is given an odd last bit, so that it cannot pass for a tie when rounded again.
double fusedRoundedToOdd(float x, float y, float z) {
    const double product = double{x} * y, sum = product + z;
    const double fromZ = sum - product;
    const double error = (product - (sum - fromZ)) + (z - fromZ);
    const auto bits = std::bit_cast<uint64_t>(sum);
    if (!std::isfinite(sum) || error == 0 || (bits & 1) != 0) return sum;
    return std::bit_cast<double>((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}

}  // namespace

uint16_t settleSpecial(uint16_t bits, uint16_t infinity, Saturation rule) noexcept {
    const bool isNan = (bits & 0x7FFF) != infinity;
    if (saturates(rule, saturationBits())) return isNan ? 0 : bits - 1;
    return isNan ? 0x7FFF : bits;
}

uint16_t roundToHalf(float x, Rounding rounding) noexcept {
    return HalfFormat::encode(x, std::fabs(x) >= 0x1p16F ? Rounding::NearestEven : rounding);
}

uint16_t roundToBFloat16(float x, Rounding rounding) noexcept { return BFloat16Format::encode(x, rounding); }

float roundToFloat(uint64_t magnitude, bool isNegative, Rounding rounding) noexcept {
    // Bits that a double would drop only have to be remembered as not all zero.
    if (magnitude >> 53 != 0 && (magnitude & 0x7FF) != 0) magnitude = (magnitude & ~uint64_t{0x7FF}) | 0x800;
    const auto value = static_cast<double>(magnitude);
    return std::bit_cast<float>(BinaryFormat<uint32_t, 8, 23>::encode(isNegative ? -value : value, rounding));
}

uint16_t fmaToHalf(float x, float y, float z) noexcept { return HalfFormat::encode(fusedRoundedToOdd(x, y, z)); }
uint16_t fmaToBFloat16(float x, float y, float z) noexcept {
    return BFloat16Format::encode(fusedRoundedToOdd(x, y, z));
}

uint16_t roundToFloat8Pair(ElementType type, float x, float y, Saturation rule) noexcept {
    const Rounding rounding = type == ElementType::HiFloat8 ? Rounding::NearestAway : Rounding::NearestEven;
    const float values[] = {x, y};
    uint16_t codes = 0;
    numeric::encodeTinyFloats(ElementType::Float, values, type, &codes, 2, rounding, overflowOf(type, rule));
    return codes;
}

uint16_t roundToHybridPair(ElementType source, float x, float y, Saturation rule) noexcept {
    const float floats[] = {x, y};
    const Half halves[] = {x, y};
    uint16_t codes = 0;
    numeric::encodeHiFloatsHybrid(source, source == ElementType::Half ? static_cast<const void*>(halves) : floats,
                                  &codes, 2, overflowOf(ElementType::HiFloat8, rule));
    return codes;
}

float float8Value(ElementType type, uint8_t code) noexcept { return numeric::decodeTinyFloat(type, code); }

}  // namespace belay::simt
