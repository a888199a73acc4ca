// Exp, the logarithms, and the hyperbolic functions and their inverses.
#include <numbers>

#include "library/math/formulas.h"

namespace belay::library {
namespace {

using enum CMPMODE;

// From here on, asinh and acosh are log(2x) to the precision of a float.
constexpr double kAsymptotic = 4096;

// log(1 + x), with the error of that sum added back.
Value logOfOnePlus(const Value& x) {
    const Value bounded = min(x, 0x1p24);
    const Value sum = bounded + 1.0;
    Value lost = (bounded - (sum - 1.0)) / sum;
    return log(x + 1.0) + std::move(lost);
}

Value logBeyondAsymptote(const Value& x) { return log(max(x * (1 / kAsymptotic), 1.0)); }

// (e^size + sign e^-size) / 2. Going by the square root keeps it from overflowing early.
Value meanOfExponentials(Term size, double sign) {
    const Value root = exp(size * 0.5);
    Value falling = square(1.0 / root) * (0.5 * sign);
    return root * 0.5 * root + std::move(falling);
}

}  // namespace

Value formulas::exp(const Inputs& in) {
    const uint32_t terms = in.call.terms;
    if (terms == 0) return library::exp(in[0]);
    // The bounds keep the fraction of an infinity from being NaN.
    const Value x = max(min(in[0], 128.0), -128.0);
    const Value whole = floorOf(x);
    const Value fraction = x - whole;
    Value series = fraction * (1.0 / terms) + 1.0;
    for (uint32_t k = terms - 1; k > 0; --k) series = std::move(series) * fraction * (1.0 / k) + 1.0;
    return library::exp(whole) * std::move(series);
}

Value formulas::log(const Inputs& in) { return library::log(in[0]); }
Value formulas::log2(const Inputs& in) { return library::log(in[0]) * std::numbers::log2e; }
Value formulas::log10(const Inputs& in) { return library::log(in[0]) * std::numbers::log10e; }
Value formulas::cosh(const Inputs& in) { return meanOfExponentials(abs(in[0]), 1); }

Value formulas::sinh(const Inputs& in) {
    const Value x = in[0];
    Value large = withSignOf(abs(meanOfExponentials(abs(x), -1)), x);
    const Value squared = square(x);
    Value small = polynomial(squared, {1 / 39916800.0, 1 / 362880.0, 1 / 5040.0, 1 / 120.0, 1 / 6.0}) * squared * x + x;
    return where(compare(squared, LT, 1.0), std::move(small), std::move(large));
}

Value formulas::tanh(const Inputs& in) {
    const Value x = in[0];
    Value large = withSignOf(-2.0 / (library::exp(abs(x) * 2.0) + 1.0) + 1.0, x);
    // Five terms of Lambert's continued fraction.
    const Value squared = square(x);
    Value small = (squared * -14.0 - 315.0) * squared;
    small = std::move(small) / polynomial(squared, {15, 420, 945}) * x + x;
    return where(compare(squared, LT, 0.5), std::move(small), std::move(large));
}

Value formulas::asinh(const Inputs& in) {
    const Value x = in[0];
    Value excess = min(abs(x), kAsymptotic);
    excess = square(excess) / (sqrt(square(excess) + 1.0) + 1.0) + excess;
    Value size = logOfOnePlus(excess);
    return withSignOf(std::move(size) + logBeyondAsymptote(abs(x)), x);
}

Value formulas::acosh(const Inputs& in) {
    const Value x = in[0];
    Value excess = min(x, kAsymptotic) - 1.0;
    excess = sqrt(excess) * sqrt(excess + 2.0) + excess;
    Value size = logOfOnePlus(excess);
    return std::move(size) + logBeyondAsymptote(x);
}

Value formulas::atanh(const Inputs& in) {
    const Value x = in[0];
    Value ratio = abs(x);
    ratio = ratio * 2.0 / (1.0 - ratio);
    return withSignOf(logOfOnePlus(ratio) * 0.5, x);
}

}  // namespace belay::library
