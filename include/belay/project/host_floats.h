// The 16-bit floating-point types of operators' host code.
#pragma once

// Programs count on getting these.
#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>

#include "belay/narrow_float.h"

namespace op {

// As with the vendor's, the constructor takes a uint16_t as the bits. Any other number is the value.
struct fp16_t {
    uint16_t val = 0;

    fp16_t() = default;
    constexpr fp16_t(uint16_t bits) : val(bits) {}
    template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    constexpr fp16_t(T value) : val(belay::Half(value).bits) {}
    template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    constexpr fp16_t& operator=(T value) {
        val = belay::Half(value).bits;
        return *this;
    }

    constexpr float toFloat() const { return belay::Half::fromBits(val); }
    constexpr double toDouble() const { return toFloat(); }
    constexpr operator float() const { return toFloat(); }
    // 1 for plus infinity, -1 for minus infinity, and otherwise 0.
    constexpr int IsInf() const { return val == 0x7C00 ? 1 : val == 0xFC00 ? -1 : 0; }
};

struct bfloat16 {
    struct from_bits_t {};

    uint16_t value = 0;

    static constexpr from_bits_t from_bits() { return {}; }
    bfloat16() = default;
    constexpr bfloat16(uint16_t bits, from_bits_t) : value(bits) {}
    template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    constexpr bfloat16(T number) : value(belay::BFloat16(number).bits) {}

    static constexpr bfloat16 round_to_bfloat16(float number) { return number; }
    constexpr operator float() const { return belay::BFloat16::fromBits(value); }
};

// Each result is rounded to 16 bits. With an operand of another type, they are floats.
template <typename T>
using IfHostFloat = std::enable_if_t<std::is_same_v<T, fp16_t> || std::is_same_v<T, bfloat16>, T>;

#define BELAY_HOST_ARITHMETIC(sign, assigning)                             \
    template <typename T>                                                  \
    constexpr IfHostFloat<T> operator sign(T a, T b) {                     \
        return T(static_cast<float>(a) sign static_cast<float>(b));        \
    }                                                                      \
    template <typename T>                                                  \
    constexpr IfHostFloat<T>& operator assigning(T& a, IfHostFloat<T> b) { \
        return a = a sign b;                                               \
    }
BELAY_HOST_ARITHMETIC(+, +=)
BELAY_HOST_ARITHMETIC(-, -=)
BELAY_HOST_ARITHMETIC(*, *=)
BELAY_HOST_ARITHMETIC(/, /=)
#undef BELAY_HOST_ARITHMETIC

}  // namespace op

namespace Ops::Base {
using op::bfloat16;
using op::fp16_t;
}  // namespace Ops::Base

#define BELAY_FLOAT_LIMITS(Type, Bits)                                                     \
    template <>                                                                            \
    struct std::numeric_limits<Type> {                                                     \
        static constexpr bool is_specialized = true, is_signed = true, is_integer = false; \
        static constexpr bool has_infinity = true, has_quiet_NaN = true;                   \
        static constexpr Type max() { return Bits::decode(Bits::kLargest); }               \
        static constexpr Type lowest() { return -Bits::decode(Bits::kLargest); }           \
        static constexpr Type infinity() { return Bits::decode(Bits::kOverflow); }         \
        static constexpr Type quiet_NaN() { return Bits::decode(Bits::kNan); }             \
    };
BELAY_FLOAT_LIMITS(op::fp16_t, belay::HalfFormat)
BELAY_FLOAT_LIMITS(op::bfloat16, belay::BFloat16Format)
#undef BELAY_FLOAT_LIMITS
