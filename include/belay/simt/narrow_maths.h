// The arithmetic in half and bfloat16_t behind both spellings of the SIMT API. A sum, product, quotient or root that
// is rounded to float and then to one of these is still correctly rounded.
#pragma once

#include "belay/simt/rounding.h"

namespace belay::simt {

// The bits of x * y + z, rounded once.
[[gnu::const]] uint16_t fmaToHalf(float x, float y, float z) noexcept;
[[gnu::const]] uint16_t fmaToBFloat16(float x, float y, float z) noexcept;

// Arithmetic in bfloat16_t never saturates.
template <typename T>
inline constexpr Saturation kInArithmetic = kIsHalf<T> ? Saturation::Plain : Saturation::Never;

template <typename T>
BELAY_INLINE T computed(float result) {
    return narrowed<T>(result, kInArithmetic<T>);
}

template <typename T>
BELAY_INLINE T narrowMagnitude(T x) {
    return fromNarrowBits<T>(narrowBits(x) & 0x7FFF);
}

// The chip divides bfloat16_t in float, with what that does to subnormals. No half is subnormal there.
template <typename T>
BELAY_INLINE T narrowQuotient(float x, T y) {
    return narrowed<T>(kIsHalf<T> ? x / widened(y) : fdividef(x, widened(y)), Saturation::Plain);
}

template <typename T>
BELAY_INLINE T narrowFma(T x, T y, T z) {
    const float a = widened(x), b = widened(y), c = widened(z);
    return settled<T>(kIsHalf<T> ? fmaToHalf(a, b, c) : fmaToBFloat16(a, b, c), kInArithmetic<T>);
}

template <typename T>
BELAY_INLINE T narrowMax(T x, T y) {
    return narrowed<T>(fmaxf(widened(x), widened(y)), Saturation::Never);
}
template <typename T>
BELAY_INLINE T narrowMin(T x, T y) {
    return narrowed<T>(fminf(widened(x), widened(y)), Saturation::Never);
}

}  // namespace belay::simt
