// The element types of a factor in L0A or L0B that has scales beside it. Mmad takes them as MmadMx would.
#pragma once

#include "belay/ascendc/types.h"

namespace belay {

template <ElementType type>
struct WithMxScales {
    uint8_t bits;
};

template <ElementType type>
inline constexpr ElementType kElementType<WithMxScales<type>> = type;

template <typename T>
inline constexpr bool kHasMxScales = false;
template <ElementType type>
inline constexpr bool kHasMxScales<WithMxScales<type>> = true;

}  // namespace belay

namespace AscendC {

using ::fp8_e8m0_t;
using mx_fp8_e4m3_t = belay::WithMxScales<belay::ElementType::Fp8E4M3>;
using mx_fp8_e5m2_t = belay::WithMxScales<belay::ElementType::Fp8E5M2>;

// The element type of a factor in L0A or L0B.
template <typename T, bool withScales = false>
struct GetL0DataType {
    using Type = T;
};
template <>
struct GetL0DataType<fp8_e4m3fn_t, true> {
    using Type = mx_fp8_e4m3_t;
};
template <>
struct GetL0DataType<fp8_e5m2_t, true> {
    using Type = mx_fp8_e5m2_t;
};

}  // namespace AscendC
