#pragma once

#include "belay/ascendc/saturation.h"
#include "machine/core.h"

namespace belay::machine {

// Bits of CTRL. The defaults are those of a new launch.
struct Saturation {
    bool narrowFloats = false;  // CTRL[48] clear: a half or bfloat16 infinity becomes the largest number, and NaN 0
    bool float8Nan = true;      // CTRL[50] clear: that rule for NaN holds for 8-bit floats too
    bool integers = false;      // CTRL[53] set: integer arithmetic clamps and does not wrap
    bool casts = true;          // CTRL[59] clear: conversions to integers clamp and do not wrap
    bool global = true;         // CTRL[60] set: casts of registers obey these bits, and not their own SatMode
};

}  // namespace belay::machine
