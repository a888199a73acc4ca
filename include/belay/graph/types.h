// The element types, memory formats and status codes of operators' host code.
#pragma once

#include <cstdint>
#include <string>

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;

using graphStatus = uint32_t;
using Status = uint32_t;

constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_NOT_CHANGED = 1343242304;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644;
constexpr graphStatus GRAPH_NULL_PTR = 50331538;
constexpr Status SUCCESS = GRAPH_SUCCESS;
constexpr Status FAILED = GRAPH_FAILED;

constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;

// clang-format off
enum DataType {
    DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
    DT_DOUBLE, DT_BOOL, DT_STRING, DT_DUAL_SUB_INT8, DT_DUAL_SUB_UINT8, DT_COMPLEX64, DT_COMPLEX128, DT_QINT8,
    DT_QINT16, DT_QINT32, DT_QUINT8, DT_QUINT16, DT_RESOURCE, DT_STRING_REF, DT_DUAL, DT_VARIANT, DT_BF16,
    DT_UNDEFINED, DT_INT4, DT_UINT1, DT_INT2, DT_UINT2, DT_COMPLEX32, DT_HIFLOAT8, DT_FLOAT8_E5M2, DT_FLOAT8_E4M3FN,
    DT_FLOAT8_E8M0, DT_FLOAT6_E3M2, DT_FLOAT6_E2M3, DT_FLOAT4_E2M1, DT_FLOAT4_E1M2, DT_HIFLOAT4, DT_HIFLOAT4_SCALE,
    DT_MAX,
};

// The low byte is the primary format; the bits above it may hold a sub-format.
enum Format : int32_t {
    FORMAT_NCHW, FORMAT_NHWC, FORMAT_ND, FORMAT_NC1HWC0, FORMAT_FRACTAL_Z, FORMAT_NC1HWC0_C04 = 12,
    FORMAT_FRACTAL_Z_C04, FORMAT_CHWN, FORMAT_HWCN = 16, FORMAT_C1HWNCoC0 = 25, FORMAT_MD, FORMAT_NDHWC,
    FORMAT_FRACTAL_ZZ, FORMAT_FRACTAL_NZ, FORMAT_NCDHW, FORMAT_DHWCN, FORMAT_NDC1HWC0, FORMAT_FRACTAL_Z_3D, FORMAT_CN,
    FORMAT_NC, FORMAT_DHWNC, FORMAT_RESERVED = 40, FORMAT_ALL, FORMAT_NULL, FORMAT_NCL = 47, FORMAT_C1HWC0 = 49,
    FORMAT_FRACTAL_NZ_C0_16, FORMAT_FRACTAL_NZ_C0_32, FORMAT_FRACTAL_NZ_C0_2, FORMAT_FRACTAL_NZ_C0_4,
    FORMAT_FRACTAL_NZ_C0_8, FORMAT_END, FORMAT_MAX = 0xFF,
};
// clang-format on

constexpr int32_t kDataTypeSizeBitOffset = 1000;

// Bytes per element; kDataTypeSizeBitOffset plus the bits for a type narrower than a byte; -1 for one without a size.
int GetSizeByDataType(DataType type);
// -1 for a negative count, a type without a size, or an overflow.
int64_t GetSizeInBytes(int64_t count, DataType type);

const char* GetFormatName(Format format);
constexpr int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }
constexpr int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xFFFF; }

class TypeUtils {
public:
    // "DT_FLOAT" and "FRACTAL_NZ".
    static std::string DataTypeToSerialString(DataType type);
    static std::string FormatToSerialString(Format format);
    static bool GetDataTypeLength(DataType type, uint32_t& length);
};

// True if the exact result does not fit.
template <typename A, typename B, typename Result>
bool AddOverflow(A a, B b, Result& sum) {
    return __builtin_add_overflow(a, b, &sum);
}

template <typename A, typename B, typename Result>
bool MulOverflow(A a, B b, Result& product) {
    return __builtin_mul_overflow(a, b, &product);
}

}  // namespace ge
