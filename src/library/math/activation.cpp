// The activations, by the reference's definitions.
#include <numbers>

#include "library/math/formulas.h"

namespace belay::library {
namespace {

Value swishOf(const Value& x, double beta) { return x / (exp(x * -beta) + 1.0); }

// The tanh approximation, written with the logistic function.
Value geluOf(const Value& x) {
    constexpr double kScale = -2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    return x / (exp((square(x) * (0.044715 * kScale) + kScale) * x) + 1.0);
}

Value gated(const Inputs& in, Value gate) { return std::move(gate) * in[0]; }

}  // namespace

Value formulas::sigmoid(const Inputs& in) { return 1.0 / (library::exp(-in[0]) + 1.0); }
Value formulas::silu(const Inputs& in) { return swishOf(in[0], 1); }
Value formulas::swish(const Inputs& in) { return swishOf(in[0], in.scalar(1)); }
Value formulas::gelu(const Inputs& in) { return geluOf(in[0]); }
Value formulas::fasterGelu(const Inputs& in) { return swishOf(in[0], 1.702); }

Value formulas::fasterGeluV2(const Inputs& in) {
    const Value x = in[0];
    Value halfErf = square(min(abs(x) * 0.7071, 1.769) - 1.769) * -0.1444 + 0.5;
    return (withSignOf(std::move(halfErf), x + 1e-12) + 0.5) * x;
}

Value formulas::geGlu(const Inputs& in) { return gated(in, geluOf(in[1])); }
Value formulas::swiGlu(const Inputs& in) { return gated(in, swishOf(in[1], in.scalar(2))); }
Value formulas::reGlu(const Inputs& in) { return gated(in, max(in[1], 0.0)); }

}  // namespace belay::library
