// Power, with the special cases of C's pow for floats and by repeated squaring for integers.
#include <limits>
#include <numbers>

#include "library/math/formulas.h"

namespace belay::library {
namespace {

using enum CMPMODE;
using enum ElementType;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// The first 16 bits of log(2).
constexpr double kLn2High = static_cast<int>(std::numbers::ln2 * 0x1p16) * 0x1p-16;

// A sum whose first part has 12 significant bits.
struct Split {
    Value high;
    Value low;
};

Value timesTwoToThe(Term x, Term whole) {
    return x * Term(convert(Int32, whole + 127.0, RoundMode::CAST_RINT) << 23).as(Float);
}

// (m - 1)/(m + 1), for m near 1.
Split atanhArgument(const Value& m) {
    const Value sum = m + 1.0;
    Value high = highBits((m - 1.0) / sum);
    const Value sumHigh = highBits(sum);
    Value rest = (m - 1.0) - high * sumHigh;
    rest = std::move(rest) - (m - (sumHigh - 1.0)) * high;
    return {std::move(high), std::move(rest) / sum};
}

// To about 29 bits: log(2^e m) is e log(2) + 2 atanh((m - 1)/(m + 1)).
Split preciseLog(const Value& size, const Value& roughLog) {
    const Value exponent = nearestWhole(roughLog * std::numbers::log2e);
    const Split s = [&] {
        // In two steps, since 2^-e need not be a float.
        const Value half = truncated(exponent * 0.5);
        Value scaled = timesTwoToThe(size, -half);
        scaled = timesTwoToThe(std::move(scaled), half - exponent);
        return atanhArgument(scaled);
    }();
    Value tail = s.high + s.low;
    {
        const Value squared = square(tail);
        tail = polynomial(squared, {2 / 11.0, 2 / 9.0, 2 / 7.0, 2 / 5.0, 2 / 3.0}) * squared * std::move(tail);
    }
    tail = std::move(tail) + s.low * 2.0;
    tail = std::move(tail) + exponent * (std::numbers::ln2 - kLn2High);
    Value high = highBits(roughLog);
    Value low = exponent * kLn2High - high;
    low = std::move(low) + s.high * 2.0;
    return {std::move(high), std::move(low) + std::move(tail)};
}

Value precisePower(const Value& size, const Value& roughLog, const Value& y) {
    const Split logarithm = preciseLog(size, roughLog);
    const Value yHigh = highBits(y);
    Value small = (y - yHigh) * logarithm.high;
    small = exp(std::move(small) + y * logarithm.low);
    return exp(yHigh * logarithm.high) * std::move(small);
}

Value powerOfSize(const Value& size, const Value& y, bool precise) {
    const Value roughLog = log(size);
    Value result = precise ? precisePower(size, roughLog, y) : exp(roughLog * y);
    if (precise) {
        // Beyond this the result is 0, infinite or NaN anyway, and the parts may disagree on which.
        const Value product = roughLog * y;
        result = where(compare(abs(product), LT, 110.0), std::move(result), exp(product));
    }
    return where(compare(size, EQ, 1.0) | compare(y, EQ, 0.0), 1.0, std::move(result));
}

// The type of 32 bits that a conversion from this one exists to.
ElementType widened(ElementType type) { return TypeSet{Int8, Int16, Int32}.contains(type) ? Int32 : Uint32; }

Value loadInteger(Piece& piece, const Source& source) {
    const ElementType type = source.operand.type;
    if (source.form == Source::Form::Tensor) return piece.load(source.operand, widened(type));
    const uint32_t unused = 64 - bitsOf(type);
    const int64_t extended = static_cast<int64_t>(source.bits << unused) >> unused;
    return piece.constant(widened(type) == Int32 ? static_cast<double>(extended) : static_cast<double>(source.bits),
                          widened(type));
}

}  // namespace

Value formulas::power(const Inputs& in) {
    const Value x = in[0];
    const Value y = in[1];
    Value result = powerOfSize(abs(x), y, in.call.algorithm != 0);
    {
        const Value odd = compare(abs(nearestWhole(y * 0.5) * 2.0 - y), EQ, 1.0);
        result = where(odd, withSignOf(result, x), result);
    }
    Value undefined = compare(nearestWhole(y), NE, y);
    undefined = std::move(undefined) & compare(x, LT, 0.0);
    undefined = std::move(undefined) & compare(x, GT, -kInfinity);
    return where(undefined, std::numeric_limits<double>::quiet_NaN(), std::move(result));
}

void raiseIntegers(Scratch& scratch, const Operand& dst, const Source& base, const Source& exponent, uint32_t count) {
    const uint32_t width = bitsOf(dst.type);
    const uint32_t digits =
        exponent.form == Source::Form::Scalar ? static_cast<uint32_t>(std::bit_width(exponent.bits)) : width;
    for (Piece piece(scratch, count, 8); piece.advance();) {
        const Value x = loadInteger(piece, base);
        const Value y = loadInteger(piece, exponent);
        const Value xLessOne = Term(x).as(Int32) - 1.0;
        Value result = piece.constant(1, Int32);
        for (uint32_t digit = digits; digit-- > 0;) {
            const Value factor = Term(y << (31 - digit) >> 31).as(Int32) * xLessOne + 1.0;
            result = square(std::move(result)) * factor;
        }
        if (widened(dst.type) == Int32) {
            // A negative power rounds to 0, except for 1 and -1, where its last digit has given the sign.
            Value vanishes = compare(abs(convert(Float, x, RoundMode::CAST_NONE)), NE, 1.0);
            vanishes = std::move(vanishes) & compare(convert(Float, y, RoundMode::CAST_NONE), LT, 0.0);
            result = where(vanishes, 0.0, std::move(result));
        }
        const Operand part = from(dst, piece.first());
        if (width == 32) {
            copy(part, result.operand(), piece.count());
        } else {
            result = std::move(result) << (32 - width) >> (32 - width);
            convert(viewedAs(width == 8 ? Uint8 : Uint16, part), result.operand(), RoundMode::CAST_NONE, piece.count());
        }
    }
}

}  // namespace belay::library
