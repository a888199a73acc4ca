// make_float4 and its kin.
#pragma once

#include "belay/simt/vector_types.h"

#define BELAY_MAKERS(stem, T)                                                               \
    BELAY_SHARED_INLINE stem##2 make_##stem##2(T x, T y) { return stem##2 {x, y}; }         \
    BELAY_SHARED_INLINE stem##3 make_##stem##3(T x, T y, T z) { return stem##3 {x, y, z}; } \
    BELAY_SHARED_INLINE stem##4 make_##stem##4(T x, T y, T z, T w) { return stem##4 {x, y, z, w}; }
BELAY_SHORT_VECTOR_ELEMENTS(BELAY_MAKERS)
#undef BELAY_MAKERS
