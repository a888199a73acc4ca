// The vocabulary of the host's Matmul tilers.
#pragma once

#include "belay/graph/keep_names.h"
#include "belay/matmul/cube_tiling.h"
#include "belay/tiling/platform.h"
#include "belay/tiling/tiling_data.h"

namespace optiling {

// The host's form of the tiling, which has the bytes of the kernel's form.
// clang-format off
#define BELAY_FIELD(name) TILING_DATA_FIELD_DEF(int32_t, name)
BEGIN_TILING_DATA_DEF(TCubeTiling)
BELAY_KERNEL_FORM(TCubeTiling)
BELAY_CUBE_TILING_FIELDS(BELAY_FIELD)
END_TILING_DATA_DEF;
#undef BELAY_FIELD
// clang-format on

}  // namespace optiling

namespace matmul_tiling {

#ifndef __CCE__
// As in the vendor's header, so sizeof(half) is 8 in a tiling function that has no other.
using half = double;
#endif

// clang-format off
enum class DataType : int32_t {
    DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
    DT_DOUBLE, DT_BOOL, DT_STRING, DT_DUAL_SUB_INT8, DT_DUAL_SUB_UINT8, DT_COMPLEX64, DT_COMPLEX128, DT_QINT8,
    DT_QINT16, DT_QINT32, DT_QUINT8, DT_QUINT16, DT_RESOURCE, DT_STRING_REF, DT_DUAL, DT_VARIANT, DT_BF16,
    DT_UNDEFINED, DT_INT4, DT_UINT1, DT_INT2, DT_UINT2, DT_BFLOAT16, DT_HIFLOAT8, DT_FLOAT8_E4M3FN, DT_FLOAT8_E5M2,
    DT_FLOAT4_E2M1, DT_FLOAT8_E8M0, DT_FLOAT4_E1M2, DT_MAX,
};
enum class TPosition : int32_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, MAX,
};
// clang-format on
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct SysTilingTempBufSize {
    int32_t ubSize = 0;
    int32_t l1Size = 0;
    int32_t l0cSize = 0;
};

struct MatTilingType {
    TPosition pos = TPosition::GM;
    CubeFormat type = CubeFormat::ND;
    DataType dataType = DataType::DT_FLOAT;
    bool isTrans = false;
};

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0;
    uint64_t l0CSize = 0;
    uint64_t ubSize = 0;
    uint64_t l0ASize = 0;
    uint64_t l0BSize = 0;
};

// Every tiling here suits both the Norm and the MDL template, and the two switches for UB concern other chips.
struct MatmulConfigParams {
    MatmulConfigParams(int32_t configType = 1, bool cacheUbInL1 = false,
                       ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse order = MatrixTraverse::NOSET, bool vectorNd2Nz = false)
        : mmConfigType(configType),
          enableL1CacheUB(cacheUbInL1),
          scheduleType(schedule),
          traverse(order),
          enVecND2NZ(vectorNd2Nz) {}

    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
};

}  // namespace matmul_tiling

namespace belay {
namespace tiling {

// What has been said about one of M, N and K. A number below 1 is not set.
struct MatmulAxis {
    int32_t length = -1;
    int32_t single = -1;
    int32_t singleMin = -1;
    int32_t singleMax = -1;
    int32_t singleUnit = -1;
    int32_t base = -1;
    int32_t baseMin = -1;
    int32_t baseMax = -1;
};

// Everything that a tiler's setters have been given.
struct MatmulRequest {
    matmul_tiling::MatTilingType a;
    matmul_tiling::MatTilingType b;
    matmul_tiling::MatTilingType c;
    matmul_tiling::MatTilingType bias;
    // Of the scales, only their place and the way that those of B lie matter to a tiling. MAX stands for the place of
    // their factor.
    matmul_tiling::TPosition scaleA = matmul_tiling::TPosition::MAX;
    matmul_tiling::TPosition scaleB = matmul_tiling::TPosition::MAX;
    bool scaleBIsTrans = true;
    MatmulAxis m;
    MatmulAxis n;
    MatmulAxis k;
    // The fields that pass through: the original shape, isBias and the batch layouts.
    AscendC::tiling::TCubeTiling given;
    int32_t cores = 1;
    bool splitK = false;
    bool sparse = false;
    matmul_tiling::DequantType dequant = matmul_tiling::DequantType::SCALAR;
    matmul_tiling::MatrixTraverse traverse = matmul_tiling::MatrixTraverse::NOSET;
    matmul_tiling::MatrixMadType mad = matmul_tiling::MatrixMadType::NORMAL;
    matmul_tiling::ScheduleType schedule = matmul_tiling::ScheduleType::INNER_PRODUCT;
    const chip::Soc* soc = nullptr;
    matmul_tiling::PlatformInfo room = {};
    uint64_t biasTableBytes = 0;
};

}  // namespace tiling
}  // namespace belay
