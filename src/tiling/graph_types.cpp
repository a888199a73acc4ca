#include <algorithm>
#include <span>

#include "belay/graph/shape.h"

namespace ge {
namespace {

constexpr int kBitsPerByte = 8;

struct Named {
    int value;
    const char* name;
    int bits = 0;  // of one element of a type that has a size
};

#define TYPE(name, bits) \
    { name, #name, bits }
#define FORMAT(name) \
    { FORMAT_##name, #name }

// clang-format off
constexpr Named kTypes[] = {
    TYPE(DT_FLOAT, 32), TYPE(DT_FLOAT16, 16), TYPE(DT_BF16, 16), TYPE(DT_DOUBLE, 64), TYPE(DT_BOOL, 8),
    TYPE(DT_INT2, 2), TYPE(DT_INT4, 4), TYPE(DT_INT8, 8), TYPE(DT_INT16, 16), TYPE(DT_INT32, 32), TYPE(DT_INT64, 64),
    TYPE(DT_UINT1, 1), TYPE(DT_UINT2, 2), TYPE(DT_UINT8, 8), TYPE(DT_UINT16, 16), TYPE(DT_UINT32, 32),
    TYPE(DT_UINT64, 64), TYPE(DT_COMPLEX32, 32), TYPE(DT_COMPLEX64, 64), TYPE(DT_COMPLEX128, 128),
    TYPE(DT_QINT8, 8), TYPE(DT_QINT16, 16), TYPE(DT_QINT32, 32), TYPE(DT_QUINT8, 8), TYPE(DT_QUINT16, 16),
    TYPE(DT_HIFLOAT8, 8), TYPE(DT_FLOAT8_E5M2, 8), TYPE(DT_FLOAT8_E4M3FN, 8), TYPE(DT_FLOAT8_E8M0, 8),
    TYPE(DT_FLOAT6_E3M2, 6), TYPE(DT_FLOAT6_E2M3, 6), TYPE(DT_FLOAT4_E2M1, 4), TYPE(DT_FLOAT4_E1M2, 4),
    TYPE(DT_HIFLOAT4, 4), TYPE(DT_HIFLOAT4_SCALE, 0), TYPE(DT_DUAL, 40), TYPE(DT_DUAL_SUB_INT8, 8),
    TYPE(DT_DUAL_SUB_UINT8, 8), TYPE(DT_RESOURCE, 64), TYPE(DT_VARIANT, 64), TYPE(DT_STRING, 0),
    TYPE(DT_STRING_REF, 0), TYPE(DT_UNDEFINED, 0),
};

constexpr Named kFormats[] = {
    FORMAT(ND), FORMAT(MD), FORMAT(NC), FORMAT(CN), FORMAT(NCL), FORMAT(NCHW), FORMAT(NHWC), FORMAT(CHWN),
    FORMAT(HWCN), FORMAT(NCDHW), FORMAT(NDHWC), FORMAT(DHWCN), FORMAT(DHWNC), FORMAT(C1HWC0), FORMAT(NC1HWC0),
    FORMAT(NC1HWC0_C04), FORMAT(NDC1HWC0), FORMAT(C1HWNCoC0), FORMAT(FRACTAL_Z), FORMAT(FRACTAL_Z_C04),
    FORMAT(FRACTAL_Z_3D), FORMAT(FRACTAL_ZZ), FORMAT(FRACTAL_NZ), FORMAT(FRACTAL_NZ_C0_2), FORMAT(FRACTAL_NZ_C0_4),
    FORMAT(FRACTAL_NZ_C0_8), FORMAT(FRACTAL_NZ_C0_16), FORMAT(FRACTAL_NZ_C0_32), FORMAT(ALL), {FORMAT_NULL, "NULL"},
    FORMAT(NC1C0HWPAD), FORMAT(NHWC1C0), FORMAT(FSR_NCHW), FORMAT(FRACTAL_DECONV), FORMAT(C1HWNC0),
    FORMAT(FRACTAL_DECONV_TRANSPOSE), FORMAT(FRACTAL_DECONV_SP_STRIDE_TRANS), FORMAT(FRACTAL_DECONV_SP_STRIDE8_TRANS),
    FORMAT(NC1KHKWHWC0), FORMAT(BN_WEIGHT), FORMAT(FILTER_HWCK), FORMAT(HASHTABLE_LOOKUP_LOOKUPS),
    FORMAT(HASHTABLE_LOOKUP_KEYS), FORMAT(HASHTABLE_LOOKUP_VALUE), FORMAT(HASHTABLE_LOOKUP_OUTPUT),
    FORMAT(HASHTABLE_LOOKUP_HITS), FORMAT(FRACTAL_Z_3D_TRANSPOSE), FORMAT(FRACTAL_ZN_LSTM), FORMAT(FRACTAL_Z_G),
    FORMAT(ND_RNN_BIAS), FORMAT(FRACTAL_ZN_RNN), FORMAT(NYUV), FORMAT(NYUV_A), FORMAT(FRACTAL_Z_WINO),
};
// clang-format on

Named lookUp(std::span<const Named> table, int value, const char* otherwise) {
    const auto found = std::ranges::find(table, value, &Named::value);
    return found != table.end() ? *found : Named{value, otherwise};
}

Named describe(DataType type) { return lookUp(kTypes, type, "UNDEFINED"); }

}  // namespace

int GetSizeByDataType(DataType type) {
    const int bits = describe(type).bits;
    if (bits == 0) return -1;
    return bits < kBitsPerByte ? kDataTypeSizeBitOffset + bits : bits / kBitsPerByte;
}

int64_t GetSizeInBytes(int64_t count, DataType type) {
    const int bits = describe(type).bits;
    int64_t bytes = 0;
    // Eight elements fill whole bytes, whatever their width.
    if (count < 0 || bits == 0 || MulOverflow(count / kBitsPerByte, bits, bytes)) return -1;
    const int64_t rest = (count % kBitsPerByte * bits + kBitsPerByte - 1) / kBitsPerByte;
    return AddOverflow(bytes, rest, bytes) ? -1 : bytes;
}

const char* GetFormatName(Format format) { return lookUp(kFormats, GetPrimaryFormat(format), "RESERVED").name; }

const char* GetDataTypeName(DataType type) { return describe(type).name; }

bool TypeUtils::GetDataTypeLength(DataType type, uint32_t& length) {
    const int size = GetSizeByDataType(type);
    if (size > 0) length = size;
    return size > 0;
}

size_t Shape::GetDimNum() const { return std::ranges::count(dims_, UNKNOWN_DIM_NUM) != 0 ? 0 : dims_.size(); }

graphStatus Shape::SetDim(size_t index, int64_t value) {
    if (index >= dims_.size()) return GRAPH_FAILED;
    dims_[index] = value;
    return GRAPH_SUCCESS;
}

int64_t Shape::GetShapeSize() const {
    int64_t size = dims_.empty() ? 0 : 1;
    for (const int64_t dim : dims_) {
        if (dim == UNKNOWN_DIM || dim == UNKNOWN_DIM_NUM) return UNKNOWN_DIM;
        if (MulOverflow(size, dim, size)) return 0;
    }
    return size;
}

}  // namespace ge
