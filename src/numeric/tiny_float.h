// The floats of 8 and 4 bits, by ElementType: Fp8E4M3, Fp8E5M2, HiFloat8, Fp8E8M0, Fp4E2M1 and Fp4E1M2.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "belay/element_type.h"

namespace belay::numeric {

constexpr bool isTinyFloat(ElementType type) { return type >= ElementType::Fp4E2M1 && type <= ElementType::HiFloat8; }

// What becomes of a value beyond the largest number. Three types have no choice and always saturate: the 4-bit ones,
// which turn NaN into zero, and Fp8E8M0, which keeps it.
enum class Overflow : uint8_t {
    ToInfinity,  // or to NaN in Fp8E4M3, which has no infinity
    Saturate,    // and NaN becomes zero
    SaturateKeepingNan,
};

// By code. A 4-bit type looks at the low nibble only.
const std::array<float, 256>& tinyFloatValues(ElementType type);
inline float decodeTinyFloat(ElementType type, uint8_t code) { return tinyFloatValues(type)[code]; }

// Fp8E8M0 takes the magnitude. It has no zero, so what is too small for it becomes 2^-127.
uint8_t encodeTinyFloat(ElementType type, double value, Rounding rounding, Overflow overflow = Overflow::ToInfinity);
// To nearest, with ties away from zero in HiFloat8 and to even in the others.
uint8_t encodeTinyFloat(ElementType type, double value);

// The array forms take one table look-up for each element. `wide` is Half, BFloat16 or Float. 4-bit elements lie two to
// a byte, the first in the low nibble; after an odd count the last high nibble is zero. Encoding may work in place.
void decodeTinyFloats(ElementType type, const void* from, ElementType wide, void* to, size_t count);
void encodeTinyFloats(ElementType wide, const void* from, ElementType type, void* to, size_t count, Rounding rounding,
                      Overflow overflow);
// CAST_HYBRID, from Half or Float to HiFloat8. Outside [2^-3, 2^4) the source's own last bits are the threshold that
// the dropped bits must reach to round away from zero.
void encodeHiFloatsHybrid(ElementType wide, const void* from, void* to, size_t count, Overflow overflow);

}  // namespace belay::numeric
