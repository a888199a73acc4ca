// The functions that half and bfloat16_t have under the same names, alone and in pairs. Each type's header expands
// BELAY_SIMT_NARROW_FUNCTIONS, so that a source that includes only one has no ambiguous calls.
#pragma once

#include "belay/simt/conversion_functions.h"
#include "belay/simt/narrow_maths.h"

namespace belay::simt {

template <typename T>
BELAY_INLINE bool isNarrowNan(T x) {
    return (narrowBits(x) & 0x7FFF) > kInfinityBits<T>;
}

template <typename T>
BELAY_INLINE bool areUnordered(T x, T y) {
    return isNarrowNan(x) || isNarrowNan(y);
}

// For what the chip computes in float and converts.
template <typename T>
BELAY_INLINE T throughFloat(float result) {
    return narrowed<T>(result, Saturation::Plain);
}

// In half the root is rounded, and may saturate, before the division.
template <typename T>
BELAY_INLINE T narrowRsqrt(T x) {
    if constexpr (kIsHalf<T>) return narrowQuotient(1, computed<T>(sqrtf(widened(x))));
    return throughFloat<T>(rsqrtf(widened(x)));
}

template <typename T>
BELAY_INLINE T rectified(T x) {
    return widened(x) <= 0 ? fromNarrowBits<T>(0) : x;
}

template <typename T>
BELAY_INLINE T oneIf(bool holds) {
    constexpr uint16_t kOne = kIsHalf<T> ? 0x3C00 : 0x3F80;
    return fromNarrowBits<T>(holds ? kOne : 0);
}

template <typename T>
BELAY_INLINE T settledInArithmetic(T x) {
    return settled<T>(narrowBits(x), kInArithmetic<T>);
}

}  // namespace belay::simt

#define BELAY_SIMT_UNARY(T, Pair, name, pairName, result) \
    BELAY_INLINE T name(T x) {                            \
        using namespace belay::simt;                      \
        return result;                                    \
    }                                                     \
    BELAY_INLINE Pair pairName(Pair x) { return Pair{name(x.x), name(x.y)}; }
#define BELAY_SIMT_BINARY(T, Pair, name, pairName, result) \
    BELAY_INLINE T name(T x, T y) {                        \
        using namespace belay::simt;                       \
        return result;                                     \
    }                                                      \
    BELAY_INLINE Pair pairName(Pair x, Pair y) { return Pair{name(x.x, y.x), name(x.y, y.y)}; }
#define BELAY_SIMT_TERNARY(T, Pair, name, pairName, result) \
    BELAY_INLINE T name(T x, T y, T z) {                    \
        using namespace belay::simt;                        \
        return result;                                      \
    }                                                       \
    BELAY_INLINE Pair pairName(Pair x, Pair y, Pair z) { return Pair{name(x.x, y.x, z.x), name(x.y, y.y, z.y)}; }

#define BELAY_SIMT_ELEMENTARY(T, Pair, stem) \
    BELAY_SIMT_UNARY(T, Pair, h##stem, h2##stem, throughFloat<T>(belay::simt::stem##f(widened(x))))
#define BELAY_SIMT_WHOLE(T, Pair, stem, rounding) \
    BELAY_SIMT_UNARY(T, Pair, h##stem, h2##stem, (convert<T, belay::Rounding::rounding>(x)))

// A pair is compared to a bool that holds for both lanes, to ones and zeros, or to a mask.
#define BELAY_SIMT_PAIR_COMPARISON(T, Pair, stem, test)                                            \
    BELAY_INLINE unsigned __h##stem##x2_mask(Pair x, Pair y) {                                     \
        return (test(x.x, y.x) ? 0xFFFFU : 0) | (test(x.y, y.y) ? 0xFFFF0000U : 0);                \
    }                                                                                              \
    BELAY_INLINE bool __hb##stem##x2(Pair x, Pair y) { return test(x.x, y.x) && test(x.y, y.y); }  \
    BELAY_INLINE Pair __h##stem##x2(Pair x, Pair y) {                                              \
        return Pair{belay::simt::oneIf<T>(test(x.x, y.x)), belay::simt::oneIf<T>(test(x.y, y.y))}; \
    }
#define BELAY_SIMT_COMPARISON(T, Pair, stem, holds)                           \
    BELAY_INLINE bool __h##stem(T x, T y) {                                   \
        const float a = belay::simt::widened(x), b = belay::simt::widened(y); \
        return holds;                                                         \
    }                                                                         \
    BELAY_SIMT_PAIR_COMPARISON(T, Pair, stem, __h##stem)

// With a u, a comparison also holds if either side is NaN. The reference has the same of __hne for half, but not for
// bfloat16_t or for pairs.
#define BELAY_SIMT_COMPARISONS(T, Pair)                                                                                \
    BELAY_SIMT_COMPARISON(T, Pair, eq, a == b)                                                                         \
    BELAY_SIMT_COMPARISON(T, Pair, lt, a < b)                                                                          \
    BELAY_SIMT_COMPARISON(T, Pair, le, a <= b)                                                                         \
    BELAY_SIMT_COMPARISON(T, Pair, gt, a > b)                                                                          \
    BELAY_SIMT_COMPARISON(T, Pair, ge, a >= b)                                                                         \
    BELAY_SIMT_COMPARISON(T, Pair, equ, !(a < b) && !(a > b))                                                          \
    BELAY_SIMT_COMPARISON(T, Pair, neu, a != b)                                                                        \
    BELAY_SIMT_COMPARISON(T, Pair, ltu, !(a >= b))                                                                     \
    BELAY_SIMT_COMPARISON(T, Pair, leu, !(a > b))                                                                      \
    BELAY_SIMT_COMPARISON(T, Pair, gtu, !(a <= b))                                                                     \
    BELAY_SIMT_COMPARISON(T, Pair, geu, !(a < b))                                                                      \
    BELAY_SIMT_PAIR_COMPARISON(T, Pair, ne, !__hequ)                                                                   \
    BELAY_INLINE bool __hne(T x, T y) { return belay::simt::kIsHalf<T> ? __hneu(x, y) : !__hequ(x, y); }               \
    BELAY_INLINE bool __hisnan(T x) { return belay::simt::isNarrowNan(x); }                                            \
    BELAY_INLINE bool __hisinf(T x) { return (belay::simt::narrowBits(x) & 0x7FFF) == belay::simt::kInfinityBits<T>; } \
    BELAY_INLINE Pair __isnanx2(Pair x) { return __hneux2(x, x); }

// Of one value, the plain form passes over a NaN. Of pairs it does not, and it saturates.
#define BELAY_SIMT_EXTREME(T, Pair, stem, choose)                                    \
    BELAY_INLINE T __h##stem(T x, T y) { return belay::simt::choose(x, y); }         \
    BELAY_SIMT_BINARY(T, Pair, __h##stem##_nan, __h##stem##x2_nan,                   \
                      areUnordered(x, y) ? fromNarrowBits<T>(0x7FFF) : choose(x, y)) \
    BELAY_INLINE Pair __h##stem##x2(Pair x, Pair y) {                                \
        return Pair{belay::simt::settledInArithmetic(__h##stem##_nan(x.x, y.x)),     \
                    belay::simt::settledInArithmetic(__h##stem##_nan(x.y, y.y))};    \
    }

#define BELAY_SIMT_ARITHMETIC(T, Pair)                                                                             \
    BELAY_SIMT_BINARY(T, Pair, __hadd, __haddx2, computed<T>(widened(x) + widened(y)))                             \
    BELAY_SIMT_BINARY(T, Pair, __hsub, __hsubx2, computed<T>(widened(x) - widened(y)))                             \
    BELAY_SIMT_BINARY(T, Pair, __hmul, __hmulx2, computed<T>(widened(x) * widened(y)))                             \
    BELAY_SIMT_BINARY(T, Pair, __hdiv, __hdivx2, narrowQuotient(widened(x), y))                                    \
    BELAY_SIMT_TERNARY(T, Pair, __hfma, __hfmax2, narrowFma(x, y, z))                                              \
    BELAY_SIMT_TERNARY(T, Pair, __hfma_relu, __hfmax2_relu, rectified(narrowFma(x, y, z)))                         \
    BELAY_SIMT_UNARY(T, Pair, __hneg, __hnegx2, settled<T>(narrowBits(x) ^ 0x8000, kInArithmetic<T>))              \
    BELAY_SIMT_EXTREME(T, Pair, max, narrowMax)                                                                    \
    BELAY_SIMT_EXTREME(T, Pair, min, narrowMin)                                                                    \
    BELAY_INLINE T __habs(T x) { return belay::simt::narrowMagnitude(x); }                                         \
    BELAY_INLINE Pair __habsx2(Pair x) {                                                                           \
        return Pair{belay::simt::settledInArithmetic(__habs(x.x)), belay::simt::settledInArithmetic(__habs(x.y))}; \
    }                                                                                                              \
    BELAY_INLINE Pair __hcmadd(Pair x, Pair y, Pair z) {                                                           \
        return Pair{__hfma(__hneg(x.y), y.y, __hfma(x.x, y.x, z.x)), __hfma(x.y, y.x, __hfma(x.x, y.y, z.y))};     \
    }

// `stem` is the type as its conversions spell it.
#define BELAY_SIMT_LANES(T, Pair, stem)                                              \
    BELAY_INLINE Pair make_##stem##2(T x, T y) { return Pair{x, y}; }                \
    BELAY_INLINE Pair __halves2##stem##2(T x, T y) { return Pair{x, y}; }            \
    BELAY_INLINE T __low2##stem(Pair x) { return x.x; }                              \
    BELAY_INLINE T __high2##stem(Pair x) { return x.y; }                             \
    BELAY_INLINE Pair __low2##stem##2(Pair x) { return Pair{x.x, x.x}; }             \
    BELAY_INLINE Pair __high2##stem##2(Pair x) { return Pair{x.y, x.y}; }            \
    BELAY_INLINE Pair __lows2##stem##2(Pair x, Pair y) { return Pair{x.x, y.x}; }    \
    BELAY_INLINE Pair __highs2##stem##2(Pair x, Pair y) { return Pair{x.y, y.y}; }   \
    BELAY_INLINE Pair __lowhigh2highlow(Pair x) { return Pair{x.y, x.x}; }           \
    BELAY_INLINE float __low2float(Pair x) { return belay::simt::widened<T>(x.x); }  \
    BELAY_INLINE float __high2float(Pair x) { return belay::simt::widened<T>(x.y); } \
    BELAY_INLINE float2 __##stem##22float2(Pair x) { return float2{__low2float(x), __high2float(x)}; }

#define BELAY_SIMT_NARROW_FUNCTIONS(T, Pair, stem)                                                                   \
    BELAY_SIMT_COMMON_CONVERSIONS(stem, T)                                                                           \
    BELAY_SIMT_ROUNDINGS(BELAY_SIMT_NARROWING, __float2##stem, T, float)                                             \
    BELAY_SIMT_ROUNDINGS(BELAY_SIMT_PAIR_NARROWING, __float22##stem##2, Pair, T)                                     \
    BELAY_SIMT_CONVERSION(__float2##stem, NearestEven, T, float)                                                     \
    BELAY_INLINE Pair __floats2##stem##2_rn(float x, float y) { return Pair{__float2##stem(x), __float2##stem(y)}; } \
    BELAY_INLINE T __ushort_as_##stem(unsigned short x) { return belay::simt::fromNarrowBits<T>(x); }                \
    BELAY_SIMT_LANES(T, Pair, stem)                                                                                  \
    BELAY_SIMT_COMPARISONS(T, Pair)                                                                                  \
    BELAY_SIMT_ARITHMETIC(T, Pair)                                                                                   \
    BELAY_SIMT_ELEMENTARY(T, Pair, cos)                                                                              \
    BELAY_SIMT_ELEMENTARY(T, Pair, sin)                                                                              \
    BELAY_SIMT_ELEMENTARY(T, Pair, tanh)                                                                             \
    BELAY_SIMT_ELEMENTARY(T, Pair, exp)                                                                              \
    BELAY_SIMT_ELEMENTARY(T, Pair, exp2)                                                                             \
    BELAY_SIMT_ELEMENTARY(T, Pair, exp10)                                                                            \
    BELAY_SIMT_ELEMENTARY(T, Pair, log)                                                                              \
    BELAY_SIMT_ELEMENTARY(T, Pair, log2)                                                                             \
    BELAY_SIMT_ELEMENTARY(T, Pair, log10)                                                                            \
    BELAY_SIMT_ELEMENTARY(T, Pair, sqrt)                                                                             \
    BELAY_SIMT_UNARY(T, Pair, hrsqrt, h2rsqrt, narrowRsqrt(x))                                                       \
    BELAY_SIMT_UNARY(T, Pair, hrcp, h2rcp, narrowQuotient(1, x))                                                     \
    BELAY_SIMT_WHOLE(T, Pair, ceil, Up)                                                                              \
    BELAY_SIMT_WHOLE(T, Pair, floor, Down)                                                                           \
    BELAY_SIMT_WHOLE(T, Pair, rint, NearestEven)                                                                     \
    BELAY_SIMT_WHOLE(T, Pair, trunc, TowardZero)
