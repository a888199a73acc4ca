// The element types of the other vector calls on each chip. The compiler and the machine both refuse others.
#pragma once

#include "belay/element_type.h"
#include "chip/chip.h"

namespace belay::chip::call_types {

using enum ElementType;
using Types = PerArch<TypeSet>;

inline constexpr TypeSet kFloats{Half, Float};
inline constexpr TypeSet kMoved8{Int8, Uint8};
inline constexpr TypeSet kMoved16{Int16, Uint16, Half, BFloat16};
inline constexpr TypeSet kMoved16And32 = kMoved16 | TypeSet{Int32, Uint32, Float};
inline constexpr TypeSet kMoved64{Int64, Uint64};
inline constexpr Types kMovedTypes{kMoved16And32, kMoved8 | kMoved16And32 | kMoved64};

inline constexpr Types kFillTypes{
    kMoved16And32,
    kMovedTypes.newest() | TypeSet{Bool, Fp4E2M1, Fp4E1M2, HiFloat8, Fp8E8M0, Fp8E5M2, Fp8E4M3, Complex32, Complex64}};
inline constexpr Types kIndexTypes{{Int16, Half, Int32, Float}, {Int16, Half, Int32, Float, Int8, Int64}};
inline constexpr Types kScoreTypes{kFloats, kFloats};
inline constexpr Types kScatterTypes{{}, kMovedTypes.newest()};
inline constexpr Types kGatherMaskTypes{kMoved16And32, kMoved8 | kMoved16And32};
inline constexpr Types kSelectTypes{kFloats, kMovedTypes.newest() | TypeSet{Complex32, Complex64}};
inline constexpr Types kOrderedTypes{kFloats, kMovedTypes.newest() | TypeSet{Double}};
inline constexpr Types kEqualityTypes{{Half, Float, Int32}, kOrderedTypes.newest()};

// Of reductions: by block or pair, by repeat, and of a whole tensor.
inline constexpr Types kGroupTypes{kFloats, kFloats};
inline constexpr Types kRepeatTypes{kFloats, kFloats | TypeSet{Int16, Uint16, Int32, Uint32}};
inline constexpr Types kSumTypes{kFloats, kFloats | TypeSet{Int32, Uint32} | kMoved64};
inline constexpr Types kExtremeTypes{kFloats, kRepeatTypes.newest() | kMoved64};

}  // namespace belay::chip::call_types
