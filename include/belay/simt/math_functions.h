// The C library's functions in SIMT code, and others in their style.
#pragma once

#include "belay/simt/integer_functions.h"
#include "belay/simt/libm_names.h"
#include "belay/simt/rounding.h"

namespace belay::simt {

// Admits a pointer to T in any address space.
template <typename Pointee, typename T>
using PointsTo =
    std::enable_if_t<std::is_same_v<decltype(+*static_cast<Pointee*>(nullptr)), T> && sizeof(Pointee) == sizeof(T),
                     int>;

}  // namespace belay::simt

BELAY_LIBM_UNQUALIFIED
namespace belay_libm {

#define BELAY_UNARY(name, ...) \
    BELAY_LIBM float name(float x) { return belay::simt::name(x); }
#define BELAY_BINARY(name, ...) \
    BELAY_LIBM float name(float x, float y) { return belay::simt::name(x, y); }
BELAY_SIMT_LONG_UNARY(BELAY_UNARY)
BELAY_UNARY(normcdfinvf, )
BELAY_UNARY(rsqrtf, )
BELAY_UNARY(sqrtf, )
BELAY_SIMT_LONG_BINARY(BELAY_BINARY)
BELAY_BINARY(fdimf, )
BELAY_BINARY(fdividef, )
BELAY_BINARY(fmaxf, )
BELAY_BINARY(fminf, )
BELAY_BINARY(nextafterf, )
#undef BELAY_UNARY
#undef BELAY_BINARY

#define BELAY_ROUNDS(name, Result, rounding) \
    BELAY_LIBM Result name(float x) { return belay::simt::convert<Result, belay::Rounding::rounding>(x); }
BELAY_ROUNDS(ceilf, float, Up)
BELAY_ROUNDS(floorf, float, Down)
BELAY_ROUNDS(truncf, float, TowardZero)
BELAY_ROUNDS(nearbyintf, float, NearestEven)
BELAY_ROUNDS(rintf, float, NearestEven)
BELAY_ROUNDS(lrintf, long, NearestEven)
BELAY_ROUNDS(llrintf, long long, NearestEven)
BELAY_ROUNDS(roundf, float, NearestAway)
BELAY_ROUNDS(lroundf, long, NearestAway)
BELAY_ROUNDS(llroundf, long long, NearestAway)
#undef BELAY_ROUNDS

using belay::built_in::max;
using belay::built_in::min;
#define BELAY_EXTREMES(prefix, T)                                             \
    BELAY_LIBM T prefix##max(T x, T y) { return belay::built_in::max(x, y); } \
    BELAY_LIBM T prefix##min(T x, T y) { return belay::built_in::min(x, y); }
BELAY_EXTREMES(u, unsigned int)
BELAY_EXTREMES(ll, long long)
BELAY_EXTREMES(ull, unsigned long long)
#undef BELAY_EXTREMES
BELAY_LIBM long labs(long x) { return belay::simt::magnitudeOf(x); }
BELAY_LIBM long long llabs(long long x) { return belay::simt::magnitudeOf(x); }

BELAY_LIBM bool isfinite(float x) { return __builtin_isfinite(x); }
BELAY_LIBM bool isinf(float x) { return __builtin_isinf(x); }
BELAY_LIBM bool isnan(float x) { return __builtin_isnan(x); }
BELAY_LIBM int signbit(float x) { return static_cast<int>(__builtin_bit_cast(uint32_t, x) >> 31); }

BELAY_LIBM float fabsf(float x) { return __builtin_fabsf(x); }
// Unlike C's, it takes -0 for positive and every NaN for negative.
BELAY_LIBM float copysignf(float x, float y) { return y >= 0 ? __builtin_fabsf(x) : -__builtin_fabsf(x); }
BELAY_LIBM float fmaf(float x, float y, float z) { return belay::simt::fmaf(x, y, z); }

BELAY_LIBM int ilogbf(float x) { return belay::simt::ilogbf(x); }
BELAY_LIBM float ldexpf(float x, int exp) { return belay::simt::ldexpf(x, exp); }
BELAY_LIBM float scalbnf(float x, int32_t n) { return belay::simt::scalbnf(x, n); }
// The chip looks at the low 32 bits of n.
BELAY_LIBM float scalblnf(float x, int64_t n) { return belay::simt::scalbnf(x, static_cast<int32_t>(n)); }
BELAY_LIBM float jnf(int n, float x) { return belay::simt::jnf(n, x); }
BELAY_LIBM float ynf(int n, float x) { return belay::simt::ynf(n, x); }

BELAY_LIBM float norm3df(float a, float b, float c) { return belay::simt::norm3df(a, b, c); }
BELAY_LIBM float norm4df(float a, float b, float c, float d) { return belay::simt::norm4df(a, b, c, d); }
BELAY_LIBM float rnorm3df(float a, float b, float c) { return fdividef(1, norm3df(a, b, c)); }
BELAY_LIBM float rnorm4df(float a, float b, float c, float d) { return fdividef(1, norm4df(a, b, c, d)); }

template <typename Float, belay::simt::PointsTo<Float, float> = 0>
BELAY_LIBM float normf(int n, Float* a) {
    return belay::simt::normf(n, a);
}
template <typename Float, belay::simt::PointsTo<Float, float> = 0>
BELAY_LIBM float rnormf(int n, Float* a) {
    return belay::simt::fdividef(1, belay::simt::normf(n, a));
}

template <typename Float, belay::simt::PointsTo<Float, float> = 0>
BELAY_LIBM float modff(float x, Float* n) {
    const float whole = __builtin_truncf(x);
    *n = whole;
    return __builtin_copysignf(__builtin_isinf(x) ? 0 : x - whole, x);
}

template <typename Int, belay::simt::PointsTo<Int, int> = 0>
BELAY_LIBM float frexpf(float x, Int* exp) {
    const belay::simt::FloatAndInt parts = belay::simt::frexpf(x);
    *exp = parts.integer;
    return parts.value;
}

template <typename Int, belay::simt::PointsTo<Int, int> = 0>
BELAY_LIBM float remquof(float x, float y, Int* quo) {
    const belay::simt::FloatAndInt parts = belay::simt::remquof(x, y);
    *quo = parts.integer;
    return parts.value;
}

template <typename Sine, typename Cosine, belay::simt::PointsTo<Sine, float> = 0,
          belay::simt::PointsTo<Cosine, float> = 0>
BELAY_LIBM void sincosf(float x, Sine* s, Cosine* c) {
    *s = belay::simt::sinf(x);
    *c = belay::simt::cosf(x);
}
template <typename Sine, typename Cosine, belay::simt::PointsTo<Sine, float> = 0,
          belay::simt::PointsTo<Cosine, float> = 0>
BELAY_LIBM void sincospif(float x, Sine* s, Cosine* c) {
    *s = belay::simt::sinpif(x);
    *c = belay::simt::cospif(x);
}

}  // namespace belay_libm
