// The C API's conversions between registers, and its roundings to whole numbers.
#pragma once

#include "belay/c/reg_types.h"

namespace belay::c_api {

// There are over 400, so their bodies are in the library. Their symbols leave the types out, since `half` is another
// type to each compiler.
#define BELAY_CONVERSION(name, To, From, ...) \
    extern "C" BELAY_NEEDS_REGISTERS BELAY_ON_VECTOR void name(To& dst, const From& src, const vector_bool& mask);
#include "belay/c/reg_conversions.def"

// clang-format off
#define BELAY_ROUNDING(name, rounding)                                                                              \
    BELAY_C_REG(name)(R& dst, const BELAY_C_VECTOR& src, const vector_bool& mask) {                                 \
        BELAY_C_TAKES(name, kReals | kBFloat16);                                                                    \
        step<RegisterOp::Truncate>(#name, modes(rounding), dst, &src, nullptr, &mask);                              \
    }
// clang-format on
BELAY_ROUNDING(asc_ceil, ROUND_C)
BELAY_ROUNDING(asc_floor, ROUND_F)
BELAY_ROUNDING(asc_rint, ROUND_R)
BELAY_ROUNDING(asc_round, ROUND_A)
BELAY_ROUNDING(asc_trunc, ROUND_Z)
#undef BELAY_ROUNDING

}  // namespace belay::c_api
