// The C API's modes in which a copy combines its data with global memory.
#pragma once

#include "belay/c/types.h"

// Applies `each` to every operation, with the C API's name for a type and the builtins'.
#define BELAY_C_ATOMIC_TYPES(each, op)                                                                         \
    each(op, float, f32) each(op, float16, f16) each(op, bfloat, bf16) each(op, int, s32) each(op, int16, s16) \
        each(op, int8, s8)
#define BELAY_C_ATOMIC_MODES(each) \
    BELAY_C_ATOMIC_TYPES(each, add) BELAY_C_ATOMIC_TYPES(each, max) BELAY_C_ATOMIC_TYPES(each, min)

namespace belay::c_api {

#define BELAY_ATOMIC_MODE(op, type, builtinType) void asc_set_atomic_##op##_##type();
BELAY_C_ATOMIC_MODES(BELAY_ATOMIC_MODE)
#undef BELAY_ATOMIC_MODE
void asc_set_atomic_none();

// The first is dav-2201's and the second dav-3510's.
void asc_set_store_atomic_config_v1(uint16_t type, uint16_t op);
void asc_set_store_atomic_config_v2(uint16_t type, uint16_t op);
void asc_get_store_atomic_config(asc_store_atomic_config& config);

}  // namespace belay::c_api
