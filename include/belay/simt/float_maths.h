// The arithmetic in float behind both spellings of the SIMT API.
#pragma once

#include <cstdint>

#include "belay/inline.h"

// The functions that the library computes: the name in C, then in AscendC::Simt.
// clang-format off
#define BELAY_SIMT_LONG_UNARY(X)                                                                                     \
    X(acosf, Acos) X(acoshf, Acosh) X(asinf, Asin) X(asinhf, Asinh) X(atanf, Atan) X(atanhf, Atanh) X(cbrtf, Cbrt)   \
    X(cosf, Cos) X(coshf, Cosh) X(cospif, Cospi) X(cyl_bessel_i0f, CylBesselI0) X(cyl_bessel_i1f, CylBesselI1)       \
    X(erfcf, Erfc) X(erfcinvf, Erfcinv) X(erfcxf, Erfcx) X(erff, Erf) X(erfinvf, Erfinv) X(exp10f, Exp10)            \
    X(exp2f, Exp2) X(expf, Exp) X(expm1f, Expm1) X(j0f, J0) X(j1f, J1) X(lgammaf, Lgamma) X(log10f, Log10)           \
    X(log1pf, Log1p) X(log2f, Log2) X(logbf, Logb) X(logf, Log) X(normcdff, Normcdf) X(rcbrtf, Rcbrt) X(sinf, Sin)   \
    X(sinhf, Sinh) X(sinpif, Sinpi) X(tanf, Tan) X(tanhf, Tanh) X(tanpif, Tanpi) X(tgammaf, Tgamma) X(y0f, Y0)       \
    X(y1f, Y1)
// clang-format on
#define BELAY_SIMT_LONG_BINARY(X) \
    X(atan2f, Atan2) X(fmodf, Mod) X(hypotf, Hypot) X(powf, Pow) X(remainderf, Remainder) X(rhypotf, Rhypot)

namespace belay::simt {

#define BELAY_UNARY(name, Name) [[gnu::const]] float name(float x) noexcept;
#define BELAY_BINARY(name, Name) [[gnu::const]] float name(float x, float y) noexcept;
BELAY_SIMT_LONG_UNARY(BELAY_UNARY)
BELAY_SIMT_LONG_BINARY(BELAY_BINARY)
#undef BELAY_UNARY
#undef BELAY_BINARY

[[gnu::const]] float normcdfinvf(float x) noexcept;
[[gnu::const]] float nextafterf(float x, float y) noexcept;
[[gnu::const]] float norm3df(float a, float b, float c) noexcept;
[[gnu::const]] float norm4df(float a, float b, float c, float d) noexcept;
[[gnu::const]] float jnf(int n, float x) noexcept;
[[gnu::const]] float ynf(int n, float x) noexcept;
[[gnu::const]] float ldexpf(float x, int n) noexcept;
[[gnu::const]] float scalbnf(float x, int n) noexcept;
[[gnu::const]] int ilogbf(float x) noexcept;

// Returned whole, so that the caller does the store and the checker sees it.
struct FloatAndInt {
    float value;
    int integer;
};
[[gnu::const]] FloatAndInt frexpf(float x) noexcept;
[[gnu::const]] FloatAndInt remquof(float x, float y) noexcept;

inline constexpr float kSmallestNormal = 0x1p-126F;
// Hosts differ in the sign of the NaN that they make.
inline constexpr float kNan = __builtin_bit_cast(float, 0x7FFFFFFFU);

BELAY_INLINE float withOneNan(float x) { return __builtin_isnan(x) ? kNan : x; }

// The chip's division, square root, exponential and power take a subnormal for zero, and give none.
BELAY_INLINE float flushed(float x) { return __builtin_fabsf(x) < kSmallestNormal ? __builtin_copysignf(0, x) : x; }

BELAY_INLINE float fdividef(float x, float y) { return withOneNan(flushed(flushed(x) / flushed(y))); }

BELAY_INLINE float sqrtf(float x) {
#if __has_builtin(__builtin_elementwise_sqrt)
    return withOneNan(__builtin_elementwise_sqrt(flushed(x)));  // leaves errno alone
#else
    return withOneNan(__builtin_sqrtf(flushed(x)));
#endif
}
BELAY_INLINE float rsqrtf(float x) { return 1 / sqrtf(x); }

BELAY_INLINE float fmaf(float x, float y, float z) { return withOneNan(__builtin_fmaf(x, y, z)); }
BELAY_INLINE float fdimf(float x, float y) { return x <= y ? 0 : x - y; }

// These pass over a NaN, and put -0 below +0.
BELAY_INLINE float fmaxf(float x, float y) {
    if (x == y) return __builtin_bit_cast(float, __builtin_bit_cast(uint32_t, x) & __builtin_bit_cast(uint32_t, y));
    return x > y || __builtin_isnan(y) ? x : y;
}
BELAY_INLINE float fminf(float x, float y) {
    if (x == y) return __builtin_bit_cast(float, __builtin_bit_cast(uint32_t, x) | __builtin_bit_cast(uint32_t, y));
    return x < y || __builtin_isnan(y) ? x : y;
}

// The length of a vector, whose elements are divided by the largest so that no square overflows. It reads the first
// even if told of none.
template <typename Float>
BELAY_INLINE float normf(int count, Float* elements) {
    if (count < 1) return __builtin_fabsf(elements[0]);
    float largest = 0;
    bool hasNan = false;
    for (int i = 0; i < count; ++i) {
        const float magnitude = __builtin_fabsf(elements[i]);
        if (__builtin_isinf(magnitude)) return magnitude;
        hasNan = hasNan || __builtin_isnan(magnitude);
        if (magnitude > largest) largest = magnitude;
    }
    if (hasNan || largest == 0) return hasNan ? kNan : 0;
    float squares = 0;
    for (int i = 0; i < count; ++i) {
        const float share = fdividef(elements[i], largest);
        squares = fmaf(share, share, squares);
    }
    return largest * sqrtf(squares);
}

}  // namespace belay::simt
