// The circular functions and their inverses, by argument reduction and Taylor series.
#include <array>
#include <numbers>

#include "belay/ascendc/vector_math.h"
#include "library/math/formulas.h"

namespace belay::library {
namespace {

using enum CMPMODE;
using enum ElementType;
using std::numbers::pi;

constexpr double kLargestPlainAngle = 65504;

// Pi/2 as a sum. All parts but the last have 8 bits, so their products with a 16-bit count are exact.
constexpr auto kQuarterTurn = [] {
    std::array<double, 5> parts{};
    long double rest = std::numbers::pi_v<long double> / 2;
    long double unit = 0x1p-7L;
    for (size_t i = 0; i + 1 < parts.size(); ++i, unit /= 256) {
        parts[i] = static_cast<double>(static_cast<int>(rest / unit) * unit);
        rest -= parts[i];
    }
    parts.back() = static_cast<double>(rest);
    return parts;
}();

// The binary digits of 1/(2 pi), after a word of zeros before the point.
constexpr uint32_t kTurnsPerRadian[] = {0, 0x28BE60DB, 0x9391054A, 0x7F09D5F4, 0x7D4D3770, 0x36D8A566, 0x4F10E410};

// Of (asin(x)/x - 1)/x^2, in powers of x^2.
constexpr auto kArcsineSeries = [] {
    std::array<double, 9> series{};
    double product = 1;
    for (size_t k = 1; k <= series.size(); ++k) {
        const auto even = static_cast<double>(2 * k);
        product *= (even - 1) / even;
        series[series.size() - k] = product / (even + 1);
    }
    return series;
}();

// An angle within a quarter turn of 0 whose sine is that of x, or the cosine of x. Cody and Waite's method.
Value reduceNear(const Value& x, bool cosine) {
    const Value halfTurns = nearestWhole(cosine ? x * (1 / pi) + 0.5 : x * (1 / pi));
    const Value quarterTurns = cosine ? halfTurns * 2.0 - 1.0 : halfTurns * 2.0;
    Value angle = x - quarterTurns * kQuarterTurn[0];
    for (const double part : std::span(kQuarterTurn).subspan(1)) angle = std::move(angle) - quarterTurns * part;
    return (floorOf(halfTurns * 0.5) * 4.0 - halfTurns * 2.0 + 1.0) * std::move(angle);
}

// The 32 digits of 1/(2 pi) that start `offset` bits into that word of the table.
Value digitsAt(const Value& offset, uint32_t firstWord) {
    Piece& piece = offset.piece();
    const auto wordAt = [&](uint32_t first) {
        Value word = piece.constant(kTurnsPerRadian[first], Uint32);
        for (uint32_t i = 1; i <= 4; ++i)
            word = where(compare(offset, GE, 32.0 * i), kTurnsPerRadian[first + i], std::move(word));
        return word;
    };
    const Value places = offset << 27 >> 27;
    Value high = apply(VectorOp::ShiftLeftEach, wordAt(firstWord), places);
    Value low = wordAt(firstWord + 1) >> 1;
    return std::move(high) | apply(VectorOp::ShiftRightEach, std::move(low), 31.0 - places);
}

struct WideProduct {
    Value low;
    Value high;
};

WideProduct multiplyWide(const Value& a, const Value& b) {
    Piece& piece = a.piece();
    WideProduct product{piece.unset(Uint32), piece.unset(Uint32)};
    device::multiplyLong(product.low.operand(), product.high.operand(), viewedAs(Uint32, a.operand()),
                         viewedAs(Uint32, b.operand()), static_cast<uint32_t>(piece.lanes()));
    settle();
    return product;
}

// The size of x in turns, less the whole ones, as a 64-bit fraction. Payne and Hanek's method: the exponent of x says
// which digits of 1/(2 pi) matter.
WideProduct fractionOfTurn(const Value& x) {
    constexpr int kBias = 127 + 23;
    const Value offset = Term(x << 1 >> 24).as(Int32) + (32.0 - kBias);
    const Value significand = Term(x << 9 >> 9).as(Int32) + 0x1p23;
    WideProduct turn = multiplyWide(significand, digitsAt(offset, 1));
    turn.high = std::move(turn.high) + multiplyWide(significand, digitsAt(offset, 0)).low;
    return turn;
}

Value reduceFar(const Value& x, bool cosine) {
    constexpr double kQuarter = 0x1p30;
    const WideProduct turn = fractionOfTurn(x);
    const Value top = Term(turn.high).as(Int32) + (cosine ? kQuarter : 0);
    const auto toFloat = [](Term whole) { return convert(Float, whole.as(Int32), RoundMode::CAST_NONE); };
    // Dropping the first bit takes away the nearest half turn.
    Value angle = toFloat(top << 1) + toFloat(turn.low >> 8) * 0x1p-23;
    angle = std::move(angle) * (pi * 0x1p-32);
    angle = withSignOf(x.piece().constant(1), top + kQuarter) * std::move(angle);
    // Infinity and NaN have no angle.
    return (cosine ? x * 0.0 + 1.0 : x / abs(x)) * std::move(angle);
}

Value circular(const Value& x, bool cosine, bool wholeRange) {
    Value angle = reduceNear(x, cosine);
    if (wholeRange) {
        Value far = reduceFar(x, cosine);
        angle = where(compare(abs(x), GT, kLargestPlainAngle), std::move(far), std::move(angle));
    }
    return max(min(sineOfReduced(angle), 1.0), -1.0);
}

// asin(size) up to 1/2, and acos(size)/2 above it.
Value foldedArcsine(const Value& size) {
    const Value folded = min(sqrt(size * -0.5 + 0.5), size);
    const Value squared = square(folded);
    return polynomial(squared, kArcsineSeries) * squared * folded + folded;
}

}  // namespace

Value sineOfReduced(const Value& angle) {
    const Value squared = square(angle);
    return polynomial(squared, {1 / 6227020800.0, -1 / 39916800.0, 1 / 362880.0, -1 / 5040.0, 1 / 120.0, -1 / 6.0}) *
               squared * angle +
           angle;
}

Value sineOf(const Value& x, bool wholeRange) { return circular(x, false, wholeRange); }
Value cosineOf(const Value& x, bool wholeRange) { return circular(x, true, wholeRange); }

Value formulas::sin(const Inputs& in) { return sineOf(in[0], in.call.algorithm != 0); }
Value formulas::cos(const Inputs& in) { return cosineOf(in[0], in.call.algorithm != 0); }

Value formulas::tan(const Inputs& in) {
    const Value x = in[0];
    Value sine = sineOf(x, false);
    return std::move(sine) / cosineOf(x, false);
}

Value formulas::asin(const Inputs& in) {
    const Value x = in[0];
    const Value size = abs(x);
    const Value angle = foldedArcsine(size);
    return withSignOf(where(compare(size, LE, 0.5), angle, angle * -2.0 + pi / 2), x);
}

Value formulas::acos(const Inputs& in) {
    const Value x = in[0];
    const Value angle = withSignOf(foldedArcsine(abs(x)), x);
    Value outer = where(compare(x, GT, 0.0), angle * 2.0, angle * 2.0 + pi);
    return where(compare(abs(x), LE, 0.5), pi / 2 - angle, std::move(outer));
}

Value formulas::atan(const Inputs& in) {
    const Value x = in[0];
    const Value size = abs(x);
    Value tangent = min(1.0 / size, size);
    // Twice the tangent of half the angle, which is at most 0.83.
    tangent = tangent / (sqrt(square(tangent) + 1.0) * 0.5 + 0.5);
    const Value squared = square(tangent * 0.5);
    const Value angle =
        polynomial(squared, {1 / 17.0, -1 / 15.0, 1 / 13.0, -1 / 11.0, 1 / 9.0, -1 / 7.0, 1 / 5.0, -1 / 3.0}) *
            squared * tangent +
        tangent;
    return withSignOf(where(compare(size, GT, 1.0), pi / 2 - angle, angle), x);
}

}  // namespace belay::library
