// The element type for which a number in a tiling key stands.
#pragma once

#include "belay/ascendc/types.h"
#include "belay/project/template_arguments.h"

namespace belay::project {

template <uint64_t Id>
struct TypeWithId;

#define BELAY_TYPE_WITH_ID(id, Element) \
    template <>                         \
    struct TypeWithId<C_DT_##id> {      \
        using Type = Element;           \
    }
BELAY_TYPE_WITH_ID(FLOAT, float);
BELAY_TYPE_WITH_ID(FLOAT16, half);
BELAY_TYPE_WITH_ID(BF16, bfloat16_t);
BELAY_TYPE_WITH_ID(DOUBLE, double);
BELAY_TYPE_WITH_ID(BOOL, bool);
BELAY_TYPE_WITH_ID(INT4, AscendC::int4b_t);
BELAY_TYPE_WITH_ID(INT8, int8_t);
BELAY_TYPE_WITH_ID(INT16, int16_t);
BELAY_TYPE_WITH_ID(INT32, int32_t);
BELAY_TYPE_WITH_ID(INT64, int64_t);
BELAY_TYPE_WITH_ID(UINT8, uint8_t);
BELAY_TYPE_WITH_ID(UINT16, uint16_t);
BELAY_TYPE_WITH_ID(UINT32, uint32_t);
BELAY_TYPE_WITH_ID(UINT64, uint64_t);
BELAY_TYPE_WITH_ID(COMPLEX32, complex32);
BELAY_TYPE_WITH_ID(COMPLEX64, complex64);
BELAY_TYPE_WITH_ID(HIFLOAT8, hifloat8_t);
BELAY_TYPE_WITH_ID(FLOAT8_E5M2, fp8_e5m2_t);
BELAY_TYPE_WITH_ID(FLOAT8_E4M3FN, fp8_e4m3fn_t);
BELAY_TYPE_WITH_ID(FLOAT4_E2M1, fp4x2_e2m1_t);
BELAY_TYPE_WITH_ID(FLOAT4_E1M2, fp4x2_e1m2_t);
#undef BELAY_TYPE_WITH_ID

}  // namespace belay::project

// Kernel tests bring their own.
#ifndef __CCE_KT_TEST__
template <int id>
struct TypeFromId {
    using type = typename belay::project::TypeWithId<id>::Type;
};
#endif
