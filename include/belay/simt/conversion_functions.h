// The conversions between float and the integers in SIMT code, and the macros that spell those of the other types.
#pragma once

#include "belay/simt/rounding.h"

// Each of these makes one function for each of the five roundings that every conversion has.
#define BELAY_SIMT_ROUNDINGS(X, name, ...) \
    X(name##_rn, NearestEven, __VA_ARGS__) \
    X(name##_rz, TowardZero, __VA_ARGS__)  \
    X(name##_rd, Down, __VA_ARGS__)        \
    X(name##_ru, Up, __VA_ARGS__)          \
    X(name##_rna, NearestAway, __VA_ARGS__)
#define BELAY_SIMT_CONVERSION(name, rounding, To, From) \
    BELAY_INLINE To name(From x) { return belay::simt::convert<To, belay::Rounding::rounding>(x); }
// With a twin that asks for saturation.
#define BELAY_SIMT_NARROWING(name, rounding, To, From) \
    BELAY_SIMT_CONVERSION(name, rounding, To, From)    \
    BELAY_INLINE To name##_sat(From x) { return belay::simt::convert<To, belay::Rounding::rounding, true>(x); }
#define BELAY_SIMT_PAIR_NARROWING(name, rounding, Pair, To)                                                          \
    BELAY_INLINE Pair name(float2 x) {                                                                               \
        constexpr belay::Rounding kRounding = belay::Rounding::rounding;                                             \
        return Pair{belay::simt::convert<To, kRounding>(x.x), belay::simt::convert<To, kRounding>(x.y)};             \
    }                                                                                                                \
    BELAY_INLINE Pair name##_sat(float2 x) {                                                                         \
        constexpr belay::Rounding kRounding = belay::Rounding::rounding;                                             \
        return Pair{belay::simt::convert<To, kRounding, true>(x.x), belay::simt::convert<To, kRounding, true>(x.y)}; \
    }

// What float, half and bfloat16_t all have: to a whole number, to the integers, and from those of 64 bits.
#define BELAY_SIMT_COMMON_CONVERSIONS(stem, T)                                         \
    BELAY_SIMT_ROUNDINGS(BELAY_SIMT_CONVERSION, __##stem##2##stem, T, T)               \
    BELAY_SIMT_ROUNDINGS(BELAY_SIMT_CONVERSION, __##stem##2int, int, T)                \
    BELAY_SIMT_ROUNDINGS(BELAY_SIMT_CONVERSION, __##stem##2uint, unsigned, T)          \
    BELAY_SIMT_ROUNDINGS(BELAY_SIMT_CONVERSION, __##stem##2ll, long long, T)           \
    BELAY_SIMT_ROUNDINGS(BELAY_SIMT_CONVERSION, __##stem##2ull, unsigned long long, T) \
    BELAY_SIMT_ROUNDINGS(BELAY_SIMT_CONVERSION, __ll2##stem, T, long long)             \
    BELAY_SIMT_ROUNDINGS(BELAY_SIMT_CONVERSION, __ull2##stem, T, unsigned long long)

BELAY_SIMT_COMMON_CONVERSIONS(float, float)
BELAY_SIMT_ROUNDINGS(BELAY_SIMT_CONVERSION, __int2float, float, int)
BELAY_SIMT_ROUNDINGS(BELAY_SIMT_CONVERSION, __uint2float, float, unsigned)

BELAY_INLINE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
BELAY_INLINE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
BELAY_INLINE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
BELAY_INLINE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }

BELAY_INLINE float __fdividef(float x, float y) { return belay::simt::fdividef(x, y); }
BELAY_INLINE float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }
