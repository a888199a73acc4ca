// Powers, logarithms and the circular and hyperbolic functions. The chip has exp, log, pow and sqrt, and its library
// defines others by an identity in float. Where that identity loses much, as in log1p of a small number, so does Belay.
#include <numbers>

#include "api/simt_maths/result.h"

namespace belay::simt {

float expf(float x) noexcept { return flushed(nearestFloat(std::exp(double{x}))); }
float exp2f(float x) noexcept { return flushed(nearestFloat(std::exp2(double{x}))); }
float exp10f(float x) noexcept { return powf(10, x); }
float expm1f(float x) noexcept { return expf(x) - 1; }
float powf(float x, float y) noexcept {
    return flushed(nearestFloat(std::pow(double{flushed(x)}, double{flushed(y)})));
}

float logf(float x) noexcept { return nearestFloat(std::log(double{x})); }
float log2f(float x) noexcept { return logf(x) / std::numbers::ln2_v<float>; }
float log10f(float x) noexcept { return logf(x) / std::numbers::ln10_v<float>; }
float log1pf(float x) noexcept { return logf(1 + x); }

float cbrtf(float x) noexcept { return nearestFloat(std::cbrt(double{x})); }
// Zeros and infinities lose their sign.
float rcbrtf(float x) noexcept {
    return nearestFloat(1 / std::cbrt(double{x == 0 || std::isinf(x) ? std::fabs(x) : x}));
}

float sinf(float x) noexcept { return nearestFloat(std::sin(double{x})); }
float cosf(float x) noexcept { return nearestFloat(std::cos(double{x})); }
float tanf(float x) noexcept { return nearestFloat(std::tan(double{x})); }
float sinpif(float x) noexcept { return sinf(x * std::numbers::pi_v<float>); }
float cospif(float x) noexcept { return cosf(x * std::numbers::pi_v<float>); }
float tanpif(float x) noexcept { return tanf(x * std::numbers::pi_v<float>); }

float asinf(float x) noexcept { return nearestFloat(std::asin(double{x})); }
float acosf(float x) noexcept { return nearestFloat(std::acos(double{x})); }
float atanf(float x) noexcept { return nearestFloat(std::atan(double{x})); }

// Off the axes it divides, and so takes subnormals for zero.
float atan2f(float y, float x) noexcept {
    if (isSubnormal(y) && isSubnormal(x)) return kNan;
    const bool divides = x != 0 && y != 0;
    return nearestFloat(std::atan2(double{divides ? flushed(y) : y}, double{divides ? flushed(x) : x}));
}

float sinhf(float x) noexcept { return nearestFloat(std::sinh(double{x})); }
float coshf(float x) noexcept { return nearestFloat(std::cosh(double{x})); }
float tanhf(float x) noexcept { return 1 - fdividef(2, expf(2 * x) + 1); }
float atanhf(float x) noexcept { return logf(fdividef(1 + x, 1 - x)) / 2; }

// These two overflow where the square of x does.
float asinhf(float x) noexcept { return nearestFloat(std::asinh(double{std::isinf(x * x) ? x * std::fabs(x) : x})); }
float acoshf(float x) noexcept { return nearestFloat(std::acosh(double{std::isinf(x * x) ? x * std::fabs(x) : x})); }

float hypotf(float x, float y) noexcept {
    if (isSubnormal(x) && isSubnormal(y)) return kNan;
    return nearestFloat(std::hypot(double{x}, double{y}));
}
float rhypotf(float x, float y) noexcept { return fdividef(1, hypotf(x, y)); }

float norm3df(float a, float b, float c) noexcept { return norm4df(a, b, c, 0); }
float norm4df(float a, float b, float c, float d) noexcept {
    const float elements[] = {a, b, c, d};
    return normf(4, elements);
}

}  // namespace belay::simt
