// Scalar use of dav-3510's narrowest types, and the names that its compiler has for them.
#pragma once

#include "belay/ascendc/types.h"

using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;
using int4x2_t = AscendC::int4b_t;

namespace belay::device {

float tinyFloatValue(ElementType type, uint8_t code);

}  // namespace belay::device

namespace AscendC {

// Of a pair of 4-bit floats, the one in the low nibble.
template <belay::ElementType type>
BELAY_SHARED_INLINE float Cast(belay::PackedByte<type> bVal) {
    static_assert(type != belay::ElementType::Int4, "the scalar Cast to float takes a floating-point type");
    return belay::device::tinyFloatValue(type, bVal.bits);
}

template <belay::ElementType type>
BELAY_SHARED_INLINE float ToFloat(const belay::PackedByte<type>& bVal) {
    return Cast(bVal);
}

}  // namespace AscendC
