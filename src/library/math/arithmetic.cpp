// Rounding, remainders and the other functions that need no approximation.
#include <limits>

#include "library/math/formulas.h"
#include "numeric/arithmetic.h"

namespace belay::library {
namespace {

using enum CMPMODE;
using Limits = std::numeric_limits<float>;

// The power of two that is at most |x|, and 0 for a subnormal.
Value leadingBit(Term x) { return abs(x) >> 23 << 23; }

// Long division, ten bits of the quotient at a time, so that every product and difference is exact.
Value remainderOf(Value rest, const Value& divisor, uint32_t steps) {
    const Value scale = [&] {
        const Value normal = where(compare(divisor, LT, Limits::min()), divisor * 0x1p24, divisor);
        return normal / leadingBit(normal) * 0x1p-10;
    }();
    for (uint32_t step = 0; step < steps; ++step) {
        Value multiple = max(leadingBit(rest) * scale, divisor);
        const Value digit = truncated(rest / multiple);
        const Value high = highBits(multiple);
        rest = std::move(rest) - high * digit;
        rest = std::move(rest) - (std::move(multiple) - high) * digit;
    }
    // A quotient that was rounded up to a whole number takes one divisor too many.
    return where(compare(rest, LT, 0.0), rest + divisor, rest);
}

}  // namespace

Value formulas::floor(const Inputs& in) { return floorOf(in[0]); }
Value formulas::ceil(const Inputs& in) { return convert(ElementType::Float, in[0], RoundMode::CAST_CEIL); }
Value formulas::trunc(const Inputs& in) { return truncated(in[0]); }
Value formulas::rint(const Inputs& in) { return nearestWhole(in[0]); }
Value formulas::axpy(const Inputs& in) { return in[0] * in.scalar(1) + in[2]; }

Value formulas::fma(const Inputs& in) {
    // The instruction overwrites its first factor, so that is a copy.
    Value result = in[0] * 1.0;
    apply(VectorOp::FusedMulAdd, result.operand(), in[1].operand(), in[2].operand(), result.piece().lanes());
    return result;
}

Value formulas::frac(const Inputs& in) {
    const Value x = in[0];
    return x - truncated(x);
}

Value formulas::sign(const Inputs& in) {
    const Value x = in[0];
    Value otherwise = where(compare(x, LT, 0.0), -1.0, in.piece.constant(0));
    return where(compare(x, GT, 0.0), 1.0, std::move(otherwise));
}

Value formulas::hypot(const Inputs& in) {
    const Value a = abs(in[0]);
    const Value b = abs(in[1]);
    const Value larger = max(a, b);
    Value length = sqrt(square(min(a, b) / max(larger, Limits::denorm_min())) + 1.0) * larger;
    return where(compare(a, EQ, Limits::infinity()) | compare(b, EQ, Limits::infinity()), Limits::infinity(),
                 std::move(length));
}

Value formulas::fmod(const Inputs& in) {
    // The plain algorithm covers any two halves.
    const uint32_t quotientBits = in.call.algorithm == 0 ? 40 : 24 * in.call.terms + 16;
    const Value x = in[0];
    const Value divisor = abs(in[1]);
    Value rest = remainderOf(abs(x), divisor, static_cast<uint32_t>(ceilDiv(quotientBits, 10)));
    return where(compare(abs(x), LT, divisor), x, withSignOf(abs(std::move(rest)), x));
}

}  // namespace belay::library
