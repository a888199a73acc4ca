// The activations, by the reference's definitions.
#include <numbers>

#include "library/math/formulas.h"

namespace belay::library {
namespace {

Value swishOf(const Value& x, double beta) { return x / (exp(x * -beta) + 1.0); }

// The tanh approximation is x times the logistic function of minus this.
Value geluExponent(const Value& x) {
    constexpr double kScale = -2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    return (square(x) * (0.044715 * kScale) + kScale) * x;
}

Value geluOf(const Value& x) { return x / (exp(geluExponent(x)) + 1.0); }

bool estimates(const Inputs& in) { return in.call.highPerformance && Core::running()->arch().estimatesReciprocals; }

Value reciprocal(Term x) { return apply(VectorOp::Reciprocal, x); }

// The estimate is of a number between 1 and 2, for either sign of x.
Value estimatedGelu(const Value& x) {
    Value exponent = geluExponent(x);
    Value quotient = reciprocal(exp(-abs(exponent)) + 1.0) * x;
    return std::move(quotient) * exp(-max(std::move(exponent), 0.0));
}

Value gated(const Inputs& in, Value gate) { return std::move(gate) * in[0]; }

}  // namespace

Value formulas::sigmoid(const Inputs& in) { return 1.0 / (library::exp(-in[0]) + 1.0); }
Value formulas::silu(const Inputs& in) { return swishOf(in[0], 1); }
Value formulas::swish(const Inputs& in) { return swishOf(in[0], in.scalar(1)); }
Value formulas::gelu(const Inputs& in) { return estimates(in) ? estimatedGelu(in[0]) : geluOf(in[0]); }

Value formulas::fasterGelu(const Inputs& in) {
    constexpr double kBeta = 1.702;
    const Value x = in[0];
    return estimates(in) ? reciprocal(library::exp(x * -kBeta) + 1.0) * x : swishOf(x, kBeta);
}

Value formulas::fasterGeluV2(const Inputs& in) {
    const Value x = in[0];
    Value halfErf = square(min(abs(x) * 0.7071, 1.769) - 1.769) * -0.1444 + 0.5;
    Value shifted = x + 1e-12;
    if (!estimates(in)) return (withSignOf(std::move(halfErf), std::move(shifted)) + 0.5) * x;
    return (reciprocal(abs(shifted)) * shifted * std::move(halfErf) + 0.5) * x;
}

Value formulas::geGlu(const Inputs& in) { return gated(in, geluOf(in[1])); }
Value formulas::swiGlu(const Inputs& in) { return gated(in, swishOf(in[1], in.scalar(2))); }
Value formulas::reGlu(const Inputs& in) { return gated(in, max(in[1], 0.0)); }

}  // namespace belay::library
