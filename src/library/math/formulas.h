// The formulas of the element-wise functions.
#pragma once

#include "library/math/functions.h"

namespace belay::library::formulas {

Formula sigmoid, silu, swish, gelu, fasterGelu, fasterGeluV2, geGlu, swiGlu, reGlu;
Formula sin, cos, tan, asin, acos, atan;
Formula exp, log, log2, log10, sinh, cosh, tanh, asinh, acosh, atanh, power;
Formula erf, erfc, lgamma, digamma;
Formula floor, ceil, trunc, rint, frac, sign, fma, axpy, hypot, fmod;

}  // namespace belay::library::formulas

namespace belay::library {

inline Value nearestWhole(Term x) { return convert(ElementType::Float, x, RoundMode::CAST_RINT); }
inline Value floorOf(Term x) { return convert(ElementType::Float, x, RoundMode::CAST_FLOOR); }
inline Value truncated(Term x) { return convert(ElementType::Float, x, RoundMode::CAST_TRUNC); }
inline Value square(Term x) { return apply(VectorOp::Mul, x, x); }
// `size` is not negative.
inline Value withSignOf(Term size, Term x) { return size | (x >> 31 << 31); }
// The first 12 significant bits. The product of two such numbers is exact, and so is x less this.
inline Value highBits(Term x) { return x >> 12 << 12; }

// For angles of at most a quarter turn.
Value sineOfReduced(const Value& angle);
// Of any size when `wholeRange` is set, which takes dav-3510's instructions; otherwise up to 65504.
Value sineOf(const Value& x, bool wholeRange);
Value cosineOf(const Value& x, bool wholeRange);

// Wraps on overflow.
void raiseIntegers(Scratch& scratch, const Operand& dst, const Source& base, const Source& exponent, uint32_t count);

}  // namespace belay::library
