// DT_FLOAT, FORMAT_ND and their kin for kernels: bare, in AscendC, and in #if.
#pragma once

#pragma push_macro("BELAY_TYPE_ID")
#undef BELAY_TYPE_ID
#define BELAY_TYPE_ID(number, name) name

#include "belay/graph/enumerations.h"

// The enumerators of ge themselves, so that a program may use that namespace as well.
namespace belay::type_names {
// clang-format off
using
    ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_INT8, ge::DT_INT32, ge::DT_UINT8, ge::DT_INT16, ge::DT_UINT16, ge::DT_UINT32,
    ge::DT_INT64, ge::DT_UINT64, ge::DT_DOUBLE, ge::DT_BOOL, ge::DT_STRING, ge::DT_DUAL_SUB_INT8, ge::DT_DUAL_SUB_UINT8,
    ge::DT_COMPLEX64, ge::DT_COMPLEX128, ge::DT_QINT8, ge::DT_QINT16, ge::DT_QINT32, ge::DT_QUINT8, ge::DT_QUINT16,
    ge::DT_RESOURCE, ge::DT_STRING_REF, ge::DT_DUAL, ge::DT_VARIANT, ge::DT_BF16, ge::DT_UNDEFINED, ge::DT_INT4,
    ge::DT_UINT1, ge::DT_INT2, ge::DT_UINT2, ge::DT_COMPLEX32, ge::DT_HIFLOAT8, ge::DT_FLOAT8_E5M2,
    ge::DT_FLOAT8_E4M3FN, ge::DT_FLOAT8_E8M0, ge::DT_FLOAT6_E3M2, ge::DT_FLOAT6_E2M3, ge::DT_FLOAT4_E2M1,
    ge::DT_FLOAT4_E1M2, ge::DT_MAX;
using
    ge::FORMAT_NCHW, ge::FORMAT_NHWC, ge::FORMAT_ND, ge::FORMAT_NC1HWC0, ge::FORMAT_FRACTAL_Z, ge::FORMAT_NC1C0HWPAD,
    ge::FORMAT_NHWC1C0, ge::FORMAT_FSR_NCHW, ge::FORMAT_FRACTAL_DECONV, ge::FORMAT_C1HWNC0,
    ge::FORMAT_FRACTAL_DECONV_TRANSPOSE, ge::FORMAT_FRACTAL_DECONV_SP_STRIDE_TRANS, ge::FORMAT_NC1HWC0_C04,
    ge::FORMAT_FRACTAL_Z_C04, ge::FORMAT_CHWN, ge::FORMAT_FRACTAL_DECONV_SP_STRIDE8_TRANS, ge::FORMAT_HWCN,
    ge::FORMAT_NC1KHKWHWC0, ge::FORMAT_BN_WEIGHT, ge::FORMAT_FILTER_HWCK, ge::FORMAT_HASHTABLE_LOOKUP_LOOKUPS,
    ge::FORMAT_HASHTABLE_LOOKUP_KEYS, ge::FORMAT_HASHTABLE_LOOKUP_VALUE, ge::FORMAT_HASHTABLE_LOOKUP_OUTPUT,
    ge::FORMAT_HASHTABLE_LOOKUP_HITS, ge::FORMAT_C1HWNCoC0, ge::FORMAT_MD, ge::FORMAT_NDHWC, ge::FORMAT_FRACTAL_ZZ,
    ge::FORMAT_FRACTAL_NZ, ge::FORMAT_NCDHW, ge::FORMAT_DHWCN, ge::FORMAT_NDC1HWC0, ge::FORMAT_FRACTAL_Z_3D,
    ge::FORMAT_CN, ge::FORMAT_NC, ge::FORMAT_DHWNC, ge::FORMAT_FRACTAL_Z_3D_TRANSPOSE, ge::FORMAT_FRACTAL_ZN_LSTM,
    ge::FORMAT_FRACTAL_Z_G, ge::FORMAT_RESERVED, ge::FORMAT_ALL, ge::FORMAT_NULL, ge::FORMAT_ND_RNN_BIAS,
    ge::FORMAT_FRACTAL_ZN_RNN, ge::FORMAT_NYUV, ge::FORMAT_NYUV_A, ge::FORMAT_NCL, ge::FORMAT_FRACTAL_Z_WINO,
    ge::FORMAT_C1HWC0, ge::FORMAT_FRACTAL_NZ_C0_16, ge::FORMAT_FRACTAL_NZ_C0_32, ge::FORMAT_FRACTAL_NZ_C0_2,
    ge::FORMAT_FRACTAL_NZ_C0_4, ge::FORMAT_FRACTAL_NZ_C0_8, ge::FORMAT_MAX;
// clang-format on
}  // namespace belay::type_names

#undef BELAY_TYPE_ID
#pragma pop_macro("BELAY_TYPE_ID")

using namespace belay::type_names;
namespace AscendC {
using namespace belay::type_names;
}

#ifdef __BELAY_CC__
#include "belay/project/type_ids.h"
#endif
