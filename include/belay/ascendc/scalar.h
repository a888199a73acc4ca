// Arithmetic on the scalar unit: bit counts, conversions and the limits of each type.
#pragma once

#include <limits>

#include "belay/ascendc/round_mode.h"
#include "belay/ascendc/tensor.h"

namespace belay::device {

// Saturates, and gives 0 for NaN.
int32_t roundToInt32(float value, AscendC::RoundMode mode);
// For a divisor of `bits` bits.
uint64_t divisionMagic(uint64_t divisor, uint32_t bits, uint64_t& shift);

template <int bit>
constexpr uint64_t onesWhere(uint64_t value) {
    static_assert(bit == 0 || bit == 1, "countValue must be 0 or 1");
    return bit == 1 ? value : ~value;
}

// The special values of a floating-point type, from the width of its fraction.
template <typename T, typename Bits, int fractionBits>
struct FloatLimits {
    static constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
    static constexpr Bits kInfinity = kSign - (Bits{1} << fractionBits);

    static constexpr T of(Bits bits) { return __builtin_bit_cast(T, bits); }
    static constexpr T max() { return of(kInfinity - 1); }
    static constexpr T lowest() { return of(kSign | (kInfinity - 1)); }
    static constexpr T min() { return of(Bits{1} << fractionBits); }
    static constexpr T infinity() { return of(kInfinity); }
    static constexpr T quiet_NaN() { return of(kInfinity | Bits{1} << (fractionBits - 1)); }
    static constexpr T signaling_NaN() { return of(kInfinity | Bits{1} << (fractionBits - 2)); }
    static constexpr T denorm_min() { return of(1); }
};

template <typename T>
struct Limits : std::numeric_limits<T> {
    static_assert(std::is_arithmetic_v<T>, "NumericLimits supports integers, half, bfloat16_t and float");
};
template <>
struct Limits<half> : FloatLimits<half, uint16_t, 10> {};
template <>
struct Limits<bfloat16_t> : FloatLimits<bfloat16_t, uint16_t, 7> {};

}  // namespace belay::device

namespace AscendC {

template <int countValue>
constexpr int64_t GetBitCount(uint64_t valueIn) {
    return __builtin_popcountll(belay::device::onesWhere<countValue>(valueIn));
}
template <int countValue>
constexpr int64_t GetSFFValue(uint64_t valueIn) {
    return __builtin_ffsll(static_cast<int64_t>(belay::device::onesWhere<countValue>(valueIn))) - 1;
}
constexpr int64_t CountLeadingZero(uint64_t valueIn) { return valueIn == 0 ? 64 : __builtin_clzll(valueIn); }
constexpr int64_t CountBitsCntSameAsSignBit(int64_t valueIn) {
    return valueIn == 0 || valueIn == -1 ? -1 : __builtin_clrsbll(valueIn);
}

template <typename T, typename U, RoundMode roundMode>
BELAY_INLINE U Cast(T valueIn) {
    static_assert(std::is_same_v<T, float>, "the scalar Cast with a RoundMode converts from float");
    if constexpr (std::is_same_v<U, half> && roundMode == RoundMode::CAST_ODD) {
        return __builtin_bit_cast(half, belay::HalfFormat::encode(valueIn, belay::Rounding::ToOdd));
    } else {
        static_assert(
            std::is_same_v<U, int32_t> && roundMode >= RoundMode::CAST_RINT && roundMode <= RoundMode::CAST_ROUND,
            "the scalar Cast gives half with CAST_ODD, or int32_t with CAST_RINT, FLOOR, CEIL or ROUND");
        return belay::device::roundToInt32(valueIn, roundMode);
    }
}
BELAY_INLINE constexpr bfloat16_t Cast(const float& fVal) { return belay::device::toBFloat16(fVal); }
template <typename T, std::enable_if_t<belay::device::kIsNarrowFloat<T>, int> = 0>
BELAY_INLINE constexpr float Cast(const T& bVal) {
    return belay::device::toFloat(bVal);
}

// Division by `divisor` becomes (mulhi(x, magic) + x) >> shift.
template <typename T>
BELAY_INLINE void GetUintDivMagicAndShift(T& magic, T& shift, T divisor) {
    static_assert(std::is_unsigned_v<T> && sizeof(T) >= 4, "GetUintDivMagicAndShift supports uint32_t and uint64_t");
    uint64_t places = 0;
    magic = static_cast<T>(belay::device::divisionMagic(divisor, 8 * sizeof(T), places));
    shift = static_cast<T>(places);
}

// Earlier names

template <int countValue>
constexpr int64_t ScalarGetCountOfValue(uint64_t valueIn) {
    return GetBitCount<countValue>(valueIn);
}
template <int countValue>
constexpr int64_t ScalarGetSFFValue(uint64_t valueIn) {
    return GetSFFValue<countValue>(valueIn);
}
constexpr int64_t ScalarCountLeadingZero(uint64_t valueIn) { return CountLeadingZero(valueIn); }
template <typename T, typename U, RoundMode roundMode>
BELAY_INLINE U ScalarCast(T valueIn) {
    return Cast<T, U, roundMode>(valueIn);
}
BELAY_INLINE constexpr bfloat16_t ToBfloat16(const float& fVal) { return belay::device::toBFloat16(fVal); }
template <typename T>
BELAY_INLINE constexpr float ToFloat(const T& bVal) {
    return belay::device::toFloat(bVal);
}

// Each limit is a value, or fills the first `count` elements of a tensor.
#define BELAY_LIMIT(Name, value)                                               \
    static constexpr T Name() { return value; }                                \
    BELAY_INLINE static void Name(const LocalTensor<T>& dst, uint32_t count) { \
        Duplicate(dst, Name(), static_cast<int32_t>(count));                   \
    }

template <typename T>
class NumericLimits {
    using Limits = belay::device::Limits<T>;

    static constexpr T special(T value) {
        static_assert(!std::is_integral_v<T>, "only floating-point types have this limit");
        return value;
    }

public:
    BELAY_LIMIT(Max, Limits::max())
    BELAY_LIMIT(Lowest, Limits::lowest())
    BELAY_LIMIT(Min, Limits::min())
    BELAY_LIMIT(Infinity, special(Limits::infinity()))
    BELAY_LIMIT(NegativeInfinity, special(-Limits::infinity()))
    BELAY_LIMIT(QuietNaN, special(Limits::quiet_NaN()))
    BELAY_LIMIT(SignalingNaN, special(Limits::signaling_NaN()))
    BELAY_LIMIT(DeNormMin, special(Limits::denorm_min()))
};

#undef BELAY_LIMIT

}  // namespace AscendC
