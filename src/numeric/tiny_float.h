// The floats that are not of IEEE's pattern: HiFloat8, and the two 4-bit types, which have no infinity or NaN.
#pragma once

#include <cstdint>

#include "belay/element_type.h"

namespace belay::numeric {

// `type` is HiFloat8, Fp4E2M1 or Fp4E1M2.
float decodeTinyFloat(ElementType type, uint8_t code);
// Rounds to nearest. HiFloat8 takes ties away from zero and overflows to infinity. The 4-bit types take ties to even,
// saturate, and turn NaN into zero.
uint8_t encodeTinyFloat(ElementType type, double value);

}  // namespace belay::numeric
