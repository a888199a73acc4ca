// Which conversions each chip has, and in which rounding modes. The compiler and the machine both refuse others.
#pragma once

#include "belay/ascendc/round_mode.h"
#include "belay/element_type.h"
#include "chip/chip.h"

namespace belay::chip::cast_types {

using AscendC::RoundMode;

// Bit n stands for RoundMode n.
using ModeSet = uint16_t;
inline constexpr ModeSet kAbsent = 0;
inline constexpr ModeSet kNone = 1 << static_cast<int>(RoundMode::CAST_NONE);
inline constexpr ModeSet kRint = 1 << static_cast<int>(RoundMode::CAST_RINT);
inline constexpr ModeSet kTrunc = 1 << static_cast<int>(RoundMode::CAST_TRUNC);
inline constexpr ModeSet kRounding = 2 * kTrunc - kRint;
inline constexpr ModeSet kAny = kNone | kRounding;
inline constexpr ModeSet kAnyOrOdd = kAny | 1 << static_cast<int>(RoundMode::CAST_ODD);
inline constexpr ModeSet kRoundOrHybrid =
    1 << static_cast<int>(RoundMode::CAST_ROUND) | 1 << static_cast<int>(RoundMode::CAST_HYBRID);

struct Pair {
    ElementType src;
    ElementType dst;
    PerArch<ModeSet> modes;
};

inline constexpr auto kPairs = [] {
    using enum ElementType;
    return std::to_array<Pair>({
        {Int4, Int16, {kAbsent, kNone}},
        {Int4, Half, {kNone, kNone}},
        {Int4, BFloat16, {kAbsent, kNone}},
        {Int8, Int16, {kAbsent, kNone}},
        {Int8, Int32, {kAbsent, kNone}},
        {Int8, Half, {kNone, kNone}},
        {Uint8, Uint16, {kAbsent, kNone}},
        {Uint8, Uint32, {kAbsent, kNone}},
        {Uint8, Half, {kNone, kNone}},
        {Fp4E2M1, BFloat16, {kAbsent, kNone}},
        {Fp4E1M2, BFloat16, {kAbsent, kNone}},
        {HiFloat8, Half, {kAbsent, kNone}},
        {HiFloat8, Float, {kAbsent, kNone}},
        {Fp8E4M3, Float, {kAbsent, kNone}},
        {Fp8E5M2, Float, {kAbsent, kNone}},
        {Int16, Int4, {kAbsent, kNone}},
        {Int16, Uint8, {kAbsent, kNone}},
        {Int16, Int32, {kAbsent, kNone}},
        {Int16, Uint32, {kAbsent, kNone}},
        {Int16, Half, {kAny, kAny}},
        {Int16, Float, {kNone, kNone}},
        {Uint16, Uint8, {kAbsent, kNone}},
        {Uint16, Uint32, {kAbsent, kNone}},
        {Half, Int4, {kAny, kAny}},
        {Half, Int8, {kAny, kAny}},
        {Half, Uint8, {kAny, kAny}},
        {Half, HiFloat8, {kAbsent, kRoundOrHybrid}},
        {Half, Int16, {kRounding, kRounding}},
        {Half, Int32, {kRounding, kRounding}},
        {Half, BFloat16, {kAbsent, kRounding}},
        {Half, Float, {kNone, kNone}},
        {BFloat16, Fp4E2M1, {kAbsent, kRounding}},
        {BFloat16, Fp4E1M2, {kAbsent, kRounding}},
        {BFloat16, Int32, {kRounding, kRounding}},
        {BFloat16, Half, {kAbsent, kRounding}},
        {BFloat16, Float, {kNone, kNone}},
        {Int32, Uint8, {kAbsent, kNone}},
        {Int32, Int16, {kNone, kNone}},
        {Int32, Uint16, {kAbsent, kNone}},
        {Int32, Int64, {kNone, kNone}},
        {Int32, Half, {kAnyOrOdd, kAnyOrOdd}},  // the chip takes any mode, and rounds to nearest even
        {Int32, Float, {kAny, kAny}},
        {Uint32, Uint8, {kAbsent, kNone}},
        {Uint32, Int16, {kAbsent, kNone}},
        {Uint32, Uint16, {kAbsent, kNone}},
        {Float, HiFloat8, {kAbsent, kRoundOrHybrid}},
        {Float, Fp8E4M3, {kAbsent, kRint}},
        {Float, Fp8E5M2, {kAbsent, kRint}},
        {Float, Int16, {kRounding, kRounding}},
        {Float, Int32, {kRounding, kRounding}},
        {Float, Int64, {kRounding, kRounding}},
        {Float, Half, {kAnyOrOdd, kAnyOrOdd}},
        {Float, BFloat16, {kRounding, kRounding}},
        {Float, Float, {kRounding, kRounding}},
        {Int64, Int32, {kNone, kNone}},
        {Int64, Float, {kRounding, kRounding}},
        {Int64, Double, {kAbsent, kRounding}},
        {Double, Int32, {kAbsent, kTrunc}},
        {Double, Int64, {kAbsent, kTrunc}},
        {Double, BFloat16, {kAbsent, kRounding}},
        {Double, Float, {kAbsent, kRounding}},
        {Complex32, Complex64, {kAbsent, kNone}},
        {Complex64, Complex32, {kAbsent, kAnyOrOdd}},
        {Complex64, Complex64, {kAbsent, kRounding}},
    });
}();

constexpr PerArch<ModeSet> modesOf(ElementType src, ElementType dst) {
    for (const Pair& pair : kPairs) {
        if (pair.src == src && pair.dst == dst) return pair.modes;
    }
    return {kAbsent, kAbsent};
}

}  // namespace belay::chip::cast_types
