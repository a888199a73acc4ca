// Arithmetic on Highway vectors, with the special values that the reference gives. Include after hwy/foreach_target.h.
#if defined(BELAY_ISA_ELEMENTWISE_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BELAY_ISA_ELEMENTWISE_MATH_INL_H
#undef BELAY_ISA_ELEMENTWISE_MATH_INL_H
#else
#define BELAY_ISA_ELEMENTWISE_MATH_INL_H
#endif

#include <limits>

#include "isa/vector/cast_scalar.h"
#include "numeric/fused-inl.h"

HWY_BEFORE_NAMESPACE();
namespace belay::isa::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using numeric::HWY_NAMESPACE::fused;

template <class V>
concept Vector = requires(V v) {
    hn::GetLane(v);
};
template <class V>
concept FloatVector = Vector<V> && std::is_same_v < hn::TFromV<V>,
float > ;

using Floats = hn::Vec<hn::ScalableTag<float>>;
using Words = hn::Vec<hn::ScalableTag<int32_t>>;

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

HWY_INLINE Floats splat(float value) { return hn::Set(hn::ScalableTag<float>(), value); }
HWY_INLINE Words splatWord(int32_t value) { return hn::Set(hn::ScalableTag<int32_t>(), value); }
HWY_INLINE Words asWords(Floats value) { return hn::BitCast(hn::ScalableTag<int32_t>(), value); }
HWY_INLINE Floats asFloats(Words bits) { return hn::BitCast(hn::ScalableTag<float>(), bits); }
HWY_INLINE Floats zeroForNan(Floats value) { return hn::IfThenElseZero(value == value, value); }

HWY_INLINE Floats withChipNan(Floats value) {
    return hn::IfThenElse(hn::Eq(value, value), value, asFloats(splatWord(kChipNan)));
}

// NaN wins, and +0 is above -0.
template <Vector V>
HWY_INLINE V larger(V a, V b) {
    if constexpr (FloatVector<V>) {
        const V number = hn::IfThenElse(a == b, hn::And(a, b), hn::IfThenElse(a > b, a, b));
        return hn::IfThenElse(hn::Eq(a, a), number, a);
    } else {
        return hn::Max(a, b);
    }
}

template <Vector V>
HWY_INLINE V smaller(V a, V b) {
    if constexpr (FloatVector<V>) {
        const V number = hn::IfThenElse(a == b, hn::Or(a, b), hn::IfThenElse(a < b, a, b));
        return hn::IfThenElse(hn::Eq(a, a), number, a);
    } else {
        return hn::Min(a, b);
    }
}

// NaN stays NaN.
template <Vector V>
HWY_INLINE V relu(V value) {
    const V zero = hn::Zero(hn::DFromV<V>());
    if constexpr (FloatVector<V>) {
        return hn::IfThenZeroElse(value <= zero, value);
    } else {
        return hn::Max(value, zero);
    }
}

template <Vector V>
HWY_INLINE V inverted(V value) {
    return hn::Not(value);
}

// NaN becomes 0.
HWY_INLINE Floats positivePart(Floats value) { return hn::IfThenElseZero(value > splat(0), value); }
HWY_INLINE Floats magnitude(Floats value) { return hn::AndNot(splat(-0.0F), value); }
HWY_INLINE Floats negated(Floats value) { return hn::Xor(splat(-0.0F), value); }
HWY_INLINE Floats reciprocal(Floats value) { return splat(1) / value; }

// a * b + c of T, such that storing it as a T is the only rounding. An inexact sum gets an odd last bit, which keeps it
// off the ties of a narrower type.
template <typename T>
HWY_INLINE Floats fusedFor(Floats a, Floats b, Floats c) {
    const Floats sum = fused(a, b, c);
    if constexpr (std::is_same_v<T, float>) return sum;
    const Floats product = a * b;
    const Floats added = sum - product;
    const Floats lost = (product - (sum - added)) + (c - added);
    const Words towardZero = asWords(sum) + hn::ShiftRight<31>(hn::Xor(asWords(sum), asWords(lost)));
    return hn::IfThenElse(magnitude(lost) > splat(0), asFloats(hn::Or(towardZero, splatWord(1))), sum);
}

// The estimates are those of Arm's FRECPE and FRSQRTE. Each takes the middle of the interval that the first fraction
// bits of its argument name, and rounds the function's value there to 8 fraction bits.
inline constexpr int kFractionBits = 23;

// Of a normal number. Any other stays as it is.
template <int bits>
HWY_INLINE Floats middleOfInterval(Floats value) {
    constexpr int32_t kStep = 1 << (kFractionBits - bits);
    const Floats middle = asFloats(hn::Or(hn::And(asWords(value), splatWord(-kStep)), splatWord(kStep / 2)));
    return hn::IfThenElse(hn::And(magnitude(value) > splat(0), magnitude(value) < splat(kInfinity)), middle, value);
}

HWY_INLINE Floats roundedEstimate(Floats value) {
    constexpr int32_t kStep = 1 << (kFractionBits - 8);
    const Floats rounded = asFloats(hn::And(asWords(value) + splatWord(kStep / 2), splatWord(-kStep)));
    return hn::IfThenElse(hn::Eq(value, value), rounded, value);
}

HWY_INLINE Floats reciprocalEstimate(Floats value) {
    // Keeps both the argument and the quotient normal.
    const Floats scale = hn::IfThenElse(magnitude(value) < splat(1), splat(0x1p24F), splat(0x1p-24F));
    return roundedEstimate(reciprocal(middleOfInterval<8>(value * scale))) * scale;
}

HWY_INLINE Floats inverseRootEstimate(Floats value) {
    const Floats scale = hn::IfThenElse(value < splat(1), splat(0x1p12F), splat(1));
    return roundedEstimate(reciprocal(hn::Sqrt(middleOfInterval<7>(value * scale * scale)))) * scale;
}

// The sign bit decides, so -0 is multiplied too.
HWY_INLINE Floats leaky(Floats value, Floats slope) {
    const auto negative = hn::RebindMask(hn::ScalableTag<float>(), asWords(value) < splatWord(0));
    return hn::IfThenElse(negative, value * slope, value);
}

// ln 2 in two parts. The first is short enough for its product with any exponent to be exact.
inline constexpr float kLn2High = 0x1.62E4p-1F;
inline constexpr float kLn2Low = 0x1.7F7D1Cp-20F;

HWY_INLINE Floats powerOfTwo(Words exponent) { return asFloats(hn::ShiftLeft<23>(exponent + splatWord(127))); }

// Within one unit in the last place.
HWY_INLINE Floats exponential(Floats input) {
    // Masked scores are common, and underflowing on the way to their zero would be slow.
    const auto vanishes = input < splat(-104);
    const Floats x = hn::IfThenZeroElse(vanishes, hn::IfThenElse(input > splat(89), splat(89), input));
    const Floats rounder = splat(0x1.8p23F);
    const Floats shifted = fused(x, splat(0x1.715476p0F), rounder);
    const Floats n = shifted - rounder;
    const Floats high = fused(n, splat(-kLn2High), x);
    const Floats low = n * splat(kLn2Low);
    const Floats r = high - low;
    Floats series = fused(r, splat(1.0F / 5040), splat(1.0F / 720));
    series = fused(r, series, splat(1.0F / 120));
    series = fused(r, series, splat(1.0F / 24));
    series = fused(r, series, splat(1.0F / 6));
    series = fused(r, series, splat(0.5F));
    const Floats fraction = splat(1) + (high + fused(r * r, series, negated(low)));
    // Two steps reach the subnormal results and the largest ones.
    const Words exponent = asWords(shifted) - asWords(rounder);
    const Words half = hn::ShiftRight<1>(exponent);
    return hn::IfThenZeroElse(vanishes, fraction * powerOfTwo(half) * powerOfTwo(exponent - half));
}

// Within one unit in the last place. With x = 2^k (1 + f) and s = f / (2 + f), ln(1 + f) is 2 atanh(s).
HWY_INLINE Floats logarithm(Floats x) {
    const auto subnormal = x < splat(0x1p-126F);
    const Words sqrtHalf = asWords(splat(0x1.6A09E6p-1F));
    const Words above = asWords(x * hn::IfThenElse(subnormal, splat(0x1p24F), splat(1))) - sqrtHalf;
    const Floats k =
        hn::ConvertTo(hn::ScalableTag<float>(), hn::ShiftRight<23>(above)) - hn::IfThenElseZero(subnormal, splat(24));
    const Floats f = asFloats(hn::And(above, splatWord(0x7FFFFF)) + sqrtHalf) - splat(1);
    const Floats s = f / (splat(2) + f);
    const Floats z = s * s;
    Floats series = fused(z, splat(2.0F / 9), splat(2.0F / 7));
    series = fused(z, series, splat(2.0F / 5));
    series = fused(z, series, splat(2.0F / 3));
    const Floats halfSquare = splat(0.5F) * f * f;
    const Floats small = fused(s, fused(z, series, halfSquare), k * splat(kLn2Low));
    const Floats result = fused(k, splat(kLn2High), f - (halfSquare - small));
    const Floats undefined =
        hn::IfThenElse(x == splat(0), splat(-kInfinity), splat(std::numeric_limits<float>::quiet_NaN()));
    return hn::IfThenElse(x > splat(0), hn::IfThenElse(x < splat(kInfinity), result, x), undefined);
}

// Any mode but ToOdd. A zero result has the sign of the input.
HWY_INLINE Floats roundToIntegral(Floats value, Rounding rounding) {
    const Floats size = magnitude(value);
    const Floats rounder = splat(0x1p23F);
    const Floats sign = hn::Xor(value, size);
    const Floats one = splat(1);
    const Floats even = hn::IfThenElse(size < rounder, (size + rounder) - rounder, size);
    Floats result = hn::Or(even, sign);
    if (rounding == Rounding::NearestEven) return result;
    if (rounding == Rounding::NearestAway) {
        result = even + hn::IfThenElseZero(size - even == splat(0.5F), one);
    } else if (rounding == Rounding::TowardZero) {
        result = even - hn::IfThenElseZero(even > size, one);
    } else if (rounding == Rounding::Down) {
        result = result - hn::IfThenElseZero(result > value, one);
    } else {
        result = result + hn::IfThenElseZero(result < value, one);
    }
    return hn::Or(result, sign);
}

template <typename T>
inline constexpr float kLargest = T::Format::decode(T::Format::kLargest);
template <typename T>
inline constexpr float kSmallestNormal = T::Format::decode(1 << (std::is_same_v<T, Half> ? 10 : 7));
template <>
inline constexpr float kSmallestNormal<float> = 0x1p-126F;

// Rounds to a value of Half or BFloat16, or past the largest, so that storing it rounds no further. Not for ToOdd.
template <typename T>
HWY_INLINE Floats roundToPrecision(Floats value, Rounding rounding) {
    constexpr float kSteps = kSmallestNormal<T> / T::Format::decode(1);
    const Floats binade = hn::And(value, splat(kInfinity));
    const Floats unit = hn::Min(hn::Max(binade, splat(kSmallestNormal<T>)), splat(0x1p127F));
    Floats result = roundToIntegral(value / unit * splat(kSteps), rounding) * splat(1 / kSteps) * unit;
    // Rounding toward zero never overflows.
    const auto finite = binade < splat(kInfinity);
    if (rounding == Rounding::TowardZero || rounding == Rounding::Down) {
        result = hn::IfThenElse(finite, hn::Min(result, splat(kLargest<T>)), result);
    }
    if (rounding == Rounding::TowardZero || rounding == Rounding::Up) {
        result = hn::IfThenElse(finite, hn::Max(result, splat(-kLargest<T>)), result);
    }
    return result;
}

HWY_INLINE Floats clamped(Floats value, float lowest, float highest) {
    return hn::Min(hn::Max(zeroForNan(value), splat(lowest)), splat(highest));
}

template <typename T>
HWY_INLINE Floats loadAsFloats(const T* from) {
    const hn::ScalableTag<float> d;
    const hn::ScalableTag<int32_t> words;
    if constexpr (!std::is_integral_v<T>) {
        return numeric::HWY_NAMESPACE::loadFloats(d, from);
    } else if constexpr (sizeof(T) == sizeof(float)) {
        return hn::ConvertTo(d, hn::LoadU(words, from));
    } else {
        return hn::ConvertTo(d, hn::PromoteTo(words, hn::LoadU(hn::Rebind<T, decltype(d)>(), from)));
    }
}

// Rounds to nearest even. Integers always saturate, and float never does.
template <typename T>
HWY_INLINE void storeFromFloats(Floats value, bool saturates, T* to) {
    const hn::ScalableTag<float> d;
    const hn::ScalableTag<int32_t> words;
    if constexpr (std::is_same_v<T, int32_t>) {
        const Floats inRange = roundToIntegral(clamped(value, -0x1p31F, 0x1.FFFFFEp30F), Rounding::NearestEven);
        const auto tooLarge = hn::RebindMask(words, value >= splat(0x1p31F));
        hn::StoreU(hn::IfThenElse(tooLarge, splatWord(INT32_MAX), hn::ConvertTo(words, inRange)), words, to);
    } else if constexpr (std::is_integral_v<T>) {
        const hn::Rebind<T, decltype(d)> narrow;
        const Floats rounder = splat(0x1.8p23F);
        const Floats inRange = clamped(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
        hn::StoreU(hn::DemoteTo(narrow, asWords(inRange + rounder) - asWords(rounder)), narrow, to);
    } else {
        if constexpr (!std::is_same_v<T, float>) {
            if (saturates) [[unlikely]]
                value = clamped(value, -kLargest<T>, kLargest<T>);
        }
        numeric::HWY_NAMESPACE::storeFloats(d, withChipNan(value), to);
    }
}

}  // namespace belay::isa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
