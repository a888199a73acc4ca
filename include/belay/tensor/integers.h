// Numbers that the type alone says, and arithmetic that keeps them so.
#pragma once

#include "belay/ascendc/std.h"

// Std::Int is the standard library's type, so its operators cannot be found through it.
#define BELAY_INT_OPERATOR(op)                                                                                  \
    template <size_t a, size_t b>                                                                               \
    constexpr AscendC::Std::Int<(a op b)> operator op(AscendC::Std::Int<a> /*a*/, AscendC::Std::Int<b> /*b*/) { \
        return {};                                                                                              \
    }
BELAY_INT_OPERATOR(+)
BELAY_INT_OPERATOR(-)
BELAY_INT_OPERATOR(*)
BELAY_INT_OPERATOR(/)
BELAY_INT_OPERATOR(%)
#undef BELAY_INT_OPERATOR

namespace AscendC::Std {

template <auto value, typename T>
struct is_constant : is_same<remove_cvref_t<T>, Int<value>> {};

template <typename A, typename B>
constexpr auto divide(const A& a, const B& b) {
    return a / b;
}
template <typename A, typename B>
constexpr auto ceil_division(const A& a, const B& b) {
    return (a + b - 1) / b;
}
template <size_t a, size_t b>
constexpr Int<(a + b - 1) / b> ceil_division(Int<a> /*a*/, Int<b> /*b*/) {
    return {};
}
template <typename A, typename B>
constexpr auto ceil_align(const A& a, const B& b) {
    return ceil_division(a, b) * b;
}

// The second of each pair wins against the standard library's function, which its arguments bring along.
#define BELAY_INT_CHOICE(name, first)                                    \
    template <size_t a, size_t b>                                        \
    constexpr Int<((first) ? a : b)>(name)(Int<a> /*a*/, Int<b> /*b*/) { \
        return {};                                                       \
    }                                                                    \
    template <size_t a>                                                  \
    constexpr Int<a>(name)(Int<a> /*a*/, Int<a> /*b*/) {                 \
        return {};                                                       \
    }
BELAY_INT_CHOICE(min, a < b)
BELAY_INT_CHOICE(max, b < a)
#undef BELAY_INT_CHOICE

}  // namespace AscendC::Std

namespace AscendC::Te {

using ::operator+, ::operator-, ::operator*, ::operator/, ::operator%;
using Std::Int;

// clang-format off
using _0 = Int<0>; using _1 = Int<1>; using _2 = Int<2>; using _3 = Int<3>; using _4 = Int<4>; using _5 = Int<5>;
using _6 = Int<6>; using _7 = Int<7>; using _8 = Int<8>; using _9 = Int<9>; using _10 = Int<10>; using _16 = Int<16>;
using _24 = Int<24>; using _32 = Int<32>; using _64 = Int<64>; using _128 = Int<128>; using _256 = Int<256>;
using _512 = Int<512>; using _1024 = Int<1024>; using _2048 = Int<2048>; using _4096 = Int<4096>;
// clang-format on

template <typename T>
inline constexpr bool IsIntegralConstantV = false;
template <size_t value>
inline constexpr bool IsIntegralConstantV<Int<value>> = true;

// The rows of a fractal, and the scales that lie side by side along k.
inline constexpr size_t FRACTAL_FIXED = 16;
inline constexpr uint32_t BLOCK_CUBE = 16;
inline constexpr size_t MX_SCALE_K0 = 2;

}  // namespace AscendC::Te

namespace belay::tensor {

namespace Te = AscendC::Te;
namespace Std = AscendC::Std;
using ::operator+, ::operator-, ::operator*, ::operator/, ::operator%;

}  // namespace belay::tensor
