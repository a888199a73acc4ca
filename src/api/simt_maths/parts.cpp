// The exact functions: exponents, neighbours and remainders.
#include <bit>
#include <limits>

#include "api/simt_maths/result.h"

namespace belay::simt {

// Every subnormal has the exponent of its encoding.
float logbf(float x) noexcept { return isSubnormal(x) ? -127 : withOneNan(std::logb(x)); }

int ilogbf(float x) noexcept {
    if (std::isinf(x)) return std::numeric_limits<int>::max();
    return x == 0 || std::isnan(x) ? std::numeric_limits<int>::min() : static_cast<int>(logbf(x));
}

FloatAndInt frexpf(float x) noexcept {
    FloatAndInt parts = {x, 0};
    if (std::isfinite(x)) parts.value = std::frexp(x, &parts.integer);
    return parts;
}

float ldexpf(float x, int n) noexcept { return std::ldexp(x, n); }

// It scales down by dividing.
float scalbnf(float x, int n) noexcept { return n < 0 ? flushed(std::ldexp(x, n)) : std::ldexp(x, n); }

float nextafterf(float x, float y) noexcept { return x == y ? x : withOneNan(std::nextafter(x, y)); }

float fmodf(float x, float y) noexcept { return withOneNan(std::fmod(x, y)); }

// The quotient keeps three bits and its sign. Where it is a power of two, the chip gives zero for it.
FloatAndInt remquof(float x, float y) noexcept {
    int quotient = 0;
    const float remainder = std::remquo(x, y, &quotient);
    if (std::isnan(remainder)) return {kNan, 0};
    const bool sameSignificand = ((std::bit_cast<uint32_t>(x) ^ std::bit_cast<uint32_t>(y)) & 0x7FFFFF) == 0;
    if (sameSignificand && std::fabs(x) >= std::fabs(y) && std::isnormal(y)) return {0, 0};
    return {remainder, quotient % 8};
}

float remainderf(float x, float y) noexcept { return remquof(x, y).value; }

}  // namespace belay::simt
