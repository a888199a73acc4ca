// The pure functions of AscendC::Simt.
#pragma once

#include "belay/ascendc/round_mode.h"
#include "belay/simt/integer_functions.h"
#include "belay/simt/narrow_maths.h"

namespace belay::simt {

template <typename T, typename... Types>
inline constexpr bool kIsAmong = (std::is_same_v<T, Types> || ...);

constexpr Rounding roundingOfCast(AscendC::RoundMode mode) {
    using Mode = AscendC::RoundMode;
    if (mode == Mode::CAST_FLOOR) return Rounding::Down;
    if (mode == Mode::CAST_CEIL) return Rounding::Up;
    if (mode == Mode::CAST_ROUND) return Rounding::NearestAway;
    if (mode == Mode::CAST_ODD) return Rounding::ToOdd;
    return mode == Mode::CAST_TRUNC || mode == Mode::CAST_ZERO ? Rounding::TowardZero : Rounding::NearestEven;
}

template <typename To, typename From>
constexpr bool hasCast(AscendC::RoundMode mode) {
    using Mode = AscendC::RoundMode;
    constexpr bool kFromFloat = std::is_same_v<From, float>, kToFloat = std::is_same_v<To, float>;
    if (mode == Mode::CAST_NONE) return kToFloat && kIsAmong<From, half, bfloat16_t>;
    if (mode == Mode::CAST_ODD) return kFromFloat && kIsHalf<To>;
    if (mode == Mode::CAST_EVEN || mode == Mode::CAST_ZERO)
        return kFromFloat ? kIsAmong<To, int32_t, int64_t, half, bfloat16_t>
                          : kToFloat && kIsAmong<From, int32_t, int64_t>;
    if (mode > Mode::CAST_TRUNC || std::is_same_v<To, From>) return false;
    if (kIsAmong<To, int64_t, uint64_t> || kIsAmong<From, int64_t, uint64_t>) return kFromFloat || kToFloat;
    return kIsAmong<To, float, half, bfloat16_t, int32_t, uint32_t> &&
           kIsAmong<From, float, half, bfloat16_t, int32_t, uint32_t> &&
           !(std::is_integral_v<To> && std::is_integral_v<From>);
}

}  // namespace belay::simt

#define BELAY_TAKES(Name, T, ...) \
    static_assert(belay::simt::kIsAmong<T, __VA_ARGS__>, "Simt::" #Name " takes only " #__VA_ARGS__ " here")

namespace AscendC::Simt {

enum class SatMode { NO_SAT, SAT };

#define BELAY_UNARY(name, Name)      \
    template <typename T>            \
    BELAY_INLINE T Name(T x) {       \
        BELAY_TAKES(Name, T, float); \
        return belay::simt::name(x); \
    }
#define BELAY_BINARY(name, Name)        \
    template <typename T>               \
    BELAY_INLINE T Name(T x, T y) {     \
        BELAY_TAKES(Name, T, float);    \
        return belay::simt::name(x, y); \
    }
BELAY_SIMT_LONG_UNARY(BELAY_UNARY)
BELAY_UNARY(sqrtf, Sqrt)
BELAY_UNARY(rsqrtf, Rsqrt)
BELAY_UNARY(wholeNumber<belay::Rounding::NearestEven>, NearbyInt)
BELAY_SIMT_LONG_BINARY(BELAY_BINARY)
BELAY_BINARY(fdimf, Fdim)
#undef BELAY_UNARY
#undef BELAY_BINARY

template <typename T, typename U, RoundMode roundMode, SatMode satMode = SatMode::NO_SAT>
BELAY_INLINE T Cast(U x) {
    static_assert(belay::simt::hasCast<T, U>(roundMode), "Simt::Cast has no such conversion in this rounding mode");
    // The chip's library has no saturating form of these two.
    constexpr bool kAsks =
        satMode == SatMode::SAT && roundMode != RoundMode::CAST_EVEN && roundMode != RoundMode::CAST_ZERO;
    return belay::simt::convert<T, belay::simt::roundingOfCast(roundMode), kAsks>(x);
}

#define BELAY_WHOLE(Name, rounding)                                   \
    template <typename T>                                             \
    BELAY_INLINE T Name(T x) {                                        \
        BELAY_TAKES(Name, T, float, half, bfloat16_t);                \
        return belay::simt::convert<T, belay::Rounding::rounding>(x); \
    }
BELAY_WHOLE(Ceil, Up)
BELAY_WHOLE(Floor, Down)
BELAY_WHOLE(Rint, NearestEven)
BELAY_WHOLE(Round, NearestAway)
BELAY_WHOLE(Trunc, TowardZero)
#undef BELAY_WHOLE

#define BELAY_CLASS(Name, test)               \
    template <typename T>                     \
    BELAY_INLINE bool Name(T x) {             \
        BELAY_TAKES(Name, T, float, half);    \
        return test(belay::simt::widened(x)); \
    }
BELAY_CLASS(IsFinite, __builtin_isfinite)
BELAY_CLASS(IsInf, __builtin_isinf)
BELAY_CLASS(IsNan, __builtin_isnan)
#undef BELAY_CLASS

#define BELAY_EXTREME(Name, ofFloat, ofHalf, prefersSecond)                                                          \
    template <typename T>                                                                                            \
    BELAY_INLINE T Name(T x, T y) {                                                                                  \
        BELAY_TAKES(Name, T, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, half, float); \
        if constexpr (std::is_integral_v<T>) {                                                                       \
            return prefersSecond ? y : x;                                                                            \
        } else if constexpr (belay::simt::kIsHalf<T>) {                                                              \
            return belay::simt::ofHalf(x, y);                                                                        \
        } else {                                                                                                     \
            return belay::simt::ofFloat(x, y);                                                                       \
        }                                                                                                            \
    }
BELAY_EXTREME(Max, fmaxf, narrowMax, x < y)
BELAY_EXTREME(Min, fminf, narrowMin, y < x)
#undef BELAY_EXTREME

template <typename T>
BELAY_INLINE T Abs(T x) {
    BELAY_TAKES(Abs, T, int32_t, int64_t, half, float);
    if constexpr (std::is_integral_v<T>) {
        return belay::simt::magnitudeOf(x);
    } else if constexpr (belay::simt::kIsHalf<T>) {
        return belay::simt::narrowMagnitude(x);
    } else {
        return __builtin_fabsf(x);
    }
}

template <typename T>
BELAY_INLINE T Fma(T x, T y, T z) {
    BELAY_TAKES(Fma, T, half, float);
    if constexpr (belay::simt::kIsHalf<T>) {
        return belay::simt::narrowFma(x, y, z);
    } else {
        return belay::simt::fmaf(x, y, z);
    }
}

// Unlike copysignf, it takes +0 for negative too.
template <typename T>
BELAY_INLINE T CopySign(T x, T y) {
    BELAY_TAKES(CopySign, T, float);
    return y > 0 ? __builtin_fabsf(x) : -__builtin_fabsf(x);
}

// Unlike nextafterf, it steps the bits of either zero as those of a negative number, and stays put for a NaN.
template <typename T>
BELAY_INLINE T NextAfter(T x, T y) {
    BELAY_TAKES(NextAfter, T, float);
    const int upward = (x < y ? 1 : 0) - (x > y ? 1 : 0);
    return __builtin_bit_cast(float, __builtin_bit_cast(uint32_t, x) + (x > 0 ? upward : -upward));
}

template <typename T>
BELAY_INLINE int Ilogb(T x) {
    BELAY_TAKES(Ilogb, T, float);
    return belay::simt::ilogbf(x);
}

#define BELAY_SCALED(Name, name, ...)                         \
    template <typename T, typename U>                         \
    BELAY_INLINE T Name(T x, U n) {                           \
        BELAY_TAKES(Name, T, float);                          \
        BELAY_TAKES(Name, U, __VA_ARGS__);                    \
        return belay::simt::name(x, static_cast<int32_t>(n)); \
    }
BELAY_SCALED(Ldexp, ldexpf, int32_t)
BELAY_SCALED(ScaLbn, scalbnf, int32_t, int64_t)
#undef BELAY_SCALED

#define BELAY_BESSEL(Name, name)        \
    template <typename T, typename U>   \
    BELAY_INLINE U Name(T n, U x) {     \
        BELAY_TAKES(Name, T, int32_t);  \
        BELAY_TAKES(Name, U, float);    \
        return belay::simt::name(n, x); \
    }
BELAY_BESSEL(Jn, jnf)
BELAY_BESSEL(Yn, ynf)
#undef BELAY_BESSEL

template <typename T, typename U>
BELAY_INLINE T Frexp(T x, U& exp) {
    BELAY_TAKES(Frexp, T, float);
    BELAY_TAKES(Frexp, U, int32_t);
    const belay::simt::FloatAndInt parts = belay::simt::frexpf(x);
    exp = parts.integer;
    return parts.value;
}

template <typename T, typename U>
BELAY_INLINE T RemQuo(T x, T y, U* quo) {
    BELAY_TAKES(RemQuo, T, float);
    BELAY_TAKES(RemQuo, U, int32_t);
    const belay::simt::FloatAndInt parts = belay::simt::remquof(x, y);
    *quo = parts.integer;
    return parts.value;
}

template <typename T>
BELAY_INLINE void Sincos(T x, T& s, T& c) {
    s = Sin(x);
    c = Cos(x);
}
template <typename T>
BELAY_INLINE void Sincospi(T x, T& s, T& c) {
    s = Sinpi(x);
    c = Cospi(x);
}

template <typename T>
BELAY_INLINE T Norm3d(T a, T b, T c) {
    BELAY_TAKES(Norm3d, T, float);
    return belay::simt::norm3df(a, b, c);
}
template <typename T>
BELAY_INLINE T Norm4d(T a, T b, T c, T d) {
    BELAY_TAKES(Norm4d, T, float);
    return belay::simt::norm4df(a, b, c, d);
}
template <typename T, typename U>
BELAY_INLINE float Norm(T n, U* a) {
    BELAY_TAKES(Norm, T, int32_t);
    BELAY_TAKES(Norm, U*, float*, __ubuf__ float*, __gm__ float*);
    return belay::simt::normf(n, a);
}
template <typename T>
BELAY_INLINE T Rnorm3d(T a, T b, T c) {
    return belay::simt::fdividef(1, Norm3d(a, b, c));
}
template <typename T>
BELAY_INLINE T Rnorm4d(T a, T b, T c, T d) {
    return belay::simt::fdividef(1, Norm4d(a, b, c, d));
}
template <typename T, typename U>
BELAY_INLINE float Rnorm(T n, U* a) {
    return belay::simt::fdividef(1, Norm(n, a));
}

// The quotient by the divisor that `magic` and `shift` stand for. The sum wraps if the dividend has its top bit set.
template <typename T>
BELAY_INLINE T UintDiv(T dividend, T magic, T shift) {
    BELAY_TAKES(UintDiv, T, uint32_t, uint64_t);
    return (dividend + belay::simt::highProduct(dividend, magic)) >> shift;
}

template <typename T>
BELAY_INLINE T MulHi(T x, T y) {
    BELAY_TAKES(MulHi, T, int32_t, uint32_t);
    return belay::simt::highProduct(x, y);
}
template <typename T>
BELAY_INLINE T Brev(T x) {
    BELAY_TAKES(Brev, T, uint32_t, uint64_t);
    return belay::simt::reversedBits(x);
}
template <typename T>
BELAY_INLINE T BytePerm(T x, T y, T s) {
    BELAY_TAKES(BytePerm, T, uint32_t);
    return belay::simt::pickBytes(x, y, s);
}
template <typename T>
BELAY_INLINE int32_t Clz(T x) {
    BELAY_TAKES(Clz, T, int32_t, uint32_t, int64_t, uint64_t);
    return belay::simt::leadingZeros(x);
}
template <typename T>
BELAY_INLINE int32_t Ffs(T x) {
    BELAY_TAKES(Ffs, T, int32_t, int64_t);
    return __builtin_ffsll(x);
}
template <typename T>
BELAY_INLINE int32_t Popc(T x) {
    BELAY_TAKES(Popc, T, uint32_t, uint64_t);
    return __builtin_popcountll(x);
}

}  // namespace AscendC::Simt

#undef BELAY_TAKES
