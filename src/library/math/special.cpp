// The error and gamma functions. Each list of coefficients interpolates the stated function at Chebyshev points.
#include <numbers>

#include "library/math/formulas.h"

namespace belay::library {
namespace {

using enum CMPMODE;
using std::numbers::pi;

// erf(x)/x in powers of x^2, up to 1.
constexpr double kErf[] = {7.87587508e-05, -0.000801686429, 0.00518908742, -0.026854212,
                           0.112835947,    -0.376126267,    1.12837917};
// (x + 2) exp(x^2) erfc(x) in powers of (x - 2)/(x + 2), for x from 0 to kErfcEnd.
constexpr double kErfc[] = {6.54004647e-05, 4.19188286e-05, -0.000587744589, -0.000825577032,
                            0.00306063498,  0.00647308239,  -0.0215053667,   -0.0364413365,
                            0.279471742,    -0.687160716,   1.02158271};
constexpr double kErfcEnd = 10.5;
// lgamma(1 + t)/(t (t - 1)) in powers of (t - 1)/(t + 3), for t from 0 to 3.
constexpr double kLgamma[] = {0.0617818299, -0.0788457615, 0.0613180577, -0.085869765, 0.0829682047,
                              -0.139018046, 0.126170583,   -0.401268866, 0.422784335};

// exp(x^2) erfc(x)
Value scaledErfc(const Value& size) {
    const Value shifted = size + 2.0;
    return polynomial((size - 2.0) / shifted, kErfc) / shifted;
}

// Where the vendor's routine starts to take them from Reciprocal.
constexpr double kStirlingBegin = 5.8;

// The negative powers of Stirling's series.
Value stirlingTerms(const Value& x) {
    Value inverse = 1.0 / x;
    if (Core::running()->arch().estimatesReciprocals)
        inverse = where(compare(x, LT, kStirlingBegin), std::move(inverse), apply(VectorOp::Reciprocal, x));
    return polynomial(square(inverse), {1 / 1260.0, -1 / 360.0, 1 / 12.0}) * inverse;
}

Value lgammaOfPositive(const Value& x) {
    const Value logarithm = log(x);
    Value small = [&] {
        const Value belowOne = compare(x, LT, 1.0);
        const Value t = where(belowOne, x, x - 1.0);
        const Value fitted = polynomial((t - 1.0) / (t + 3.0), kLgamma) * t * (t - 1.0);
        return where(belowOne, fitted - logarithm, fitted);
    }();
    // Stirling's series. The constant is (log(2 pi) - 1)/2.
    Value large = stirlingTerms(x) + 0.41893853320467274;
    large = (x - 0.5) * (logarithm - 1.0) + std::move(large);
    return where(compare(x, LT, 4.0), std::move(small), std::move(large));
}

// Five steps of the recurrence, then the asymptotic series.
Value digammaOfPositive(const Value& x) {
    constexpr int kSteps = 5;
    const Value far = x + double{kSteps};
    const Value inverse = 1.0 / far;
    Value taken = polynomial(square(inverse), {1 / 252.0, -1 / 120.0, 1 / 12.0});
    taken = (std::move(taken) * inverse + 0.5) * inverse;
    for (int step = kSteps - 1; step > 0; --step) taken = std::move(taken) + 1.0 / (x + static_cast<double>(step));
    Value sum = log(far) - std::move(taken);
    return std::move(sum) - 1.0 / x;
}

}  // namespace

Value formulas::erf(const Inputs& in) {
    const Value x = in[0];
    const Value size = min(abs(x), kErfcEnd);
    const Value squared = square(size);
    Value large = scaledErfc(size);
    large = 1.0 - std::move(large) * library::exp(-squared);
    Value small = polynomial(squared, kErf) * size;
    return withSignOf(where(compare(size, LT, 1.0), std::move(small), std::move(large)), x);
}

Value formulas::erfc(const Inputs& in) {
    const Value x = in[0];
    const Value size = min(abs(x), kErfcEnd);
    Value tail = scaledErfc(size);
    // The square is taken in two parts, since the exponential would magnify its rounding.
    const Value high = highBits(size);
    tail = std::move(tail) * library::exp((high - size) * (high + size));
    tail = std::move(tail) * library::exp(-square(high));
    return where(compare(x, LT, 0.0), 2.0 - tail, tail);
}

Value formulas::lgamma(const Inputs& in) {
    const Value x = in[0];
    // Every float below this bound is a pole, as the bound is.
    const Value size = abs(max(x, -0x1p24));
    const Value direct = lgammaOfPositive(size);
    // The reflection formula. It divides by the angle before it multiplies, because both may be tiny.
    const Value offset = abs(size - nearestWhole(size));
    const Value angle = max(offset * pi, 0x1p-20);
    Value reflected = library::log(sineOfReduced(angle) / angle * offset);
    reflected = -(std::move(reflected) + (library::log(size) + direct));
    return where(compare(x, LT, 0.0), std::move(reflected), direct);
}

Value formulas::digamma(const Inputs& in) {
    const Value x = in[0];
    const Value negative = compare(x, LT, 0.0);
    const Value direct = digammaOfPositive(where(negative, 1.0 - x, x));
    // The reflection formula. Dividing the offset by itself makes NaN of the poles.
    const Value offset = x - nearestWhole(x);
    Value cotangent = sineOfReduced((0.5 - abs(offset)) * pi) * (offset / offset);
    cotangent = std::move(cotangent) * pi / sineOfReduced(offset * pi);
    return where(negative, direct - std::move(cotangent), direct);
}

}  // namespace belay::library
