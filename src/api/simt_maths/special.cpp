// The error, gamma and Bessel functions.
#include <limits>
#include <numbers>

#include "api/simt_maths/result.h"

namespace belay::simt {
namespace {

constexpr double kTolerance = 0x1p-45;

// exp(x^2) erfc(x).
double scaledErfc(double x) {
    if (!(x > 25)) return std::exp(x * x) * std::erfc(x);
    // erfc is about to underflow, and the asymptotic series has long been exact enough.
    double sum = 0, term = 1;
    for (int k = 1; std::fabs(term) > kTolerance; k += 2) {
        sum += term;
        term *= -k / (2 * x * x);
    }
    return sum * std::numbers::inv_sqrtpi / x;
}

// The x at which erf is `area` and erfc is `tail`. Both are given, since each is exact where the other has rounded.
double inverseErf(double area, double tail) {
    if (!(tail >= 0 && tail <= 2)) return kNan;
    if (area < 0) return -inverseErf(-area, 2 - tail);
    if (tail == 0) return std::numeric_limits<double>::infinity();
    if (area == 0) return area;
    // Newton's method, on erf near zero and on the logarithm of erfc beyond. Each is concave, so it converges.
    const bool isNearZero = area < 0.5;
    double x = isNearZero ? 0 : std::sqrt(-std::log(tail));
    for (double step = 1; std::fabs(step) > 0x1p-26 * x; x += step) {
        const double slope = 2 * std::numbers::inv_sqrtpi * std::exp(-x * x);
        const double value = isNearZero ? std::erf(x) : std::erfc(x);
        step = (isNearZero ? area - value : value * std::log(value / tail)) / slope;
    }
    return x;
}

// The power series of I0 or I1, whose terms all have one sign.
double modifiedBessel(int order, double x) {
    double term = order == 0 ? 1 : x / 2;
    if (std::isnan(x)) return x;
    if (std::fabs(x) > 100) return term * std::numeric_limits<double>::infinity();
    double sum = term;
    for (int k = 1; std::fabs(term) > kTolerance * std::fabs(sum); ++k) {
        term *= x * x / (4 * k * (k + order));
        sum += term;
    }
    return sum;
}

}  // namespace

float erff(float x) noexcept { return nearestFloat(std::erf(double{x})); }
float erfcf(float x) noexcept { return flushed(nearestFloat(std::erfc(double{x}))); }
float erfcxf(float x) noexcept { return flushed(nearestFloat(scaledErfc(x))); }
float erfinvf(float x) noexcept { return nearestFloat(inverseErf(x, 1 - double{x})); }
float erfcinvf(float x) noexcept { return nearestFloat(inverseErf(1 - double{x}, x)); }

float normcdff(float x) noexcept { return nearestFloat(std::erfc(-x / std::numbers::sqrt2) / 2); }
float normcdfinvf(float x) noexcept { return nearestFloat(0 - std::numbers::sqrt2 * inverseErf(1 - 2.0 * x, 2.0 * x)); }

float tgammaf(float x) noexcept { return nearestFloat(std::tgamma(double{x})); }
float lgammaf(float x) noexcept {
    int sign = 0;  // std::lgamma writes it to a global
    return nearestFloat(::lgamma_r(x, &sign));
}

float cyl_bessel_i0f(float x) noexcept { return nearestFloat(modifiedBessel(0, x)); }
float cyl_bessel_i1f(float x) noexcept { return nearestFloat(modifiedBessel(1, x)); }

float j0f(float x) noexcept { return nearestFloat(::j0(x)); }
float j1f(float x) noexcept { return nearestFloat(::j1(x)); }
float jnf(int n, float x) noexcept {
    if (n < 0) return kNan;
    return n < 2 ? nearestFloat(::jn(n, x)) : flushed(nearestFloat(::jn(n, x)));
}
float y0f(float x) noexcept { return nearestFloat(::y0(x)); }
float y1f(float x) noexcept { return nearestFloat(::y1(flushed(x))); }
float ynf(int n, float x) noexcept { return n < 0 ? kNan : nearestFloat(::yn(n, n > 0 ? flushed(x) : x)); }

}  // namespace belay::simt
