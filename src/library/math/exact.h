// The functions that work in their operands' own type, on every bit of it: logic, selection and clamping.
#pragma once

#include "library/math/functions.h"

namespace belay::library {

void evaluateExactly(Scratch& scratch, MathFunction function, const Operand& dst, std::span<const Source> sources,
                     uint64_t count);

}  // namespace belay::library
