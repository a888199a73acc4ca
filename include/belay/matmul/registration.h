// Matmul and REGIST_MATMUL_OBJ. ASCENDC_CUBE_ONLY, defined before this header, chooses which core makes the calls.
#pragma once

#include "belay/matmul/matmul.h"

namespace AscendC {

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
#ifdef ASCENDC_CUBE_ONLY
using Matmul = MatmulImpl<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY>;
#else
using Matmul = MatmulClient<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY>;
#endif

}  // namespace AscendC

#define BELAY_REGISTER_AS(line, ...) BELAY_REGISTER_AT(line, __VA_ARGS__)
#define BELAY_REGISTER_AT(line, ...)              \
    ::belay::matmul::Session matmulSession##line; \
    if (!matmulSession##line.open(__VA_ARGS__)) return

// The core that does not make the calls returns from here: a cube core once its vector cores are done.
#define REGIST_CUBE_OBJ(...) BELAY_REGISTER_AS(__LINE__, __VA_ARGS__)
#define REGIST_MATMUL_OBJ REGIST_CUBE_OBJ
#define REGIST_MATMUL_OBJ_STATIC REGIST_CUBE_OBJ
