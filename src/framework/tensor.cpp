#include "framework/tensor.h"

#include <algorithm>
#include <utility>
#include "framework/descriptors.h"

namespace belay::framework {
namespace {

struct DataType {
    aclDataType type;
    uint32_t bits;
    const char* name;
};

#define BELAY_TYPE(type, bits) \
    { type, bits, #type }
constexpr DataType kDataTypes[] = {
    BELAY_TYPE(ACL_DT_UNDEFINED, 0), BELAY_TYPE(ACL_FLOAT, 32),        BELAY_TYPE(ACL_FLOAT16, 16),
    BELAY_TYPE(ACL_INT8, 8),         BELAY_TYPE(ACL_INT32, 32),        BELAY_TYPE(ACL_UINT8, 8),
    BELAY_TYPE(ACL_INT16, 16),       BELAY_TYPE(ACL_UINT16, 16),       BELAY_TYPE(ACL_UINT32, 32),
    BELAY_TYPE(ACL_INT64, 64),       BELAY_TYPE(ACL_UINT64, 64),       BELAY_TYPE(ACL_DOUBLE, 64),
    BELAY_TYPE(ACL_BOOL, 8),         BELAY_TYPE(ACL_STRING, 0),        BELAY_TYPE(ACL_COMPLEX64, 64),
    BELAY_TYPE(ACL_COMPLEX128, 128), BELAY_TYPE(ACL_BF16, 16),         BELAY_TYPE(ACL_INT4, 4),
    BELAY_TYPE(ACL_UINT1, 1),        BELAY_TYPE(ACL_COMPLEX32, 32),    BELAY_TYPE(ACL_HIFLOAT8, 8),
    BELAY_TYPE(ACL_FLOAT8_E5M2, 8),  BELAY_TYPE(ACL_FLOAT8_E4M3FN, 8), BELAY_TYPE(ACL_FLOAT8_E8M0, 8),
    BELAY_TYPE(ACL_FLOAT6_E3M2, 6),  BELAY_TYPE(ACL_FLOAT6_E2M3, 6),   BELAY_TYPE(ACL_FLOAT4_E2M1, 4),
    BELAY_TYPE(ACL_FLOAT4_E1M2, 4)};
#undef BELAY_TYPE

DataType describe(aclDataType type) {
    const auto* known = std::ranges::find(kDataTypes, type, &DataType::type);
    return known != std::end(kDataTypes) ? *known : DataType{type, 0, "an unknown type"};
}

// The elements from the first of the view to its last.
std::optional<int64_t> viewSpan(const Tensor& tensor) {
    int64_t span = 1;
    for (size_t axis = 0; axis < tensor.rank(); ++axis) {
        int64_t reach = 0;
        if (__builtin_mul_overflow(tensor.viewShape[axis] - 1, tensor.strides[axis], &reach) || reach < 0 ||
            __builtin_add_overflow(span, reach, &span)) {
            return std::nullopt;
        }
    }
    return span;
}

void requireArguments(bool noneIsNull) {
    if (!noneIsNull) refuse(ACLNN_ERR_PARAM_NULLPTR, "an argument is null");
}

void requireLive(const aclTensor* tensor) {
    requireArguments(tensor != nullptr);
    share(*tensor);
}

template <typename T>
void get(const aclTensor* tensor, T Tensor::*field, T* output) {
    requireLive(tensor);
    requireArguments(output != nullptr);
    *output = tensor->*field;
}

void get(const aclTensor* tensor, Dims Tensor::*field, int64_t** values, uint64_t* count) {
    requireLive(tensor);
    requireArguments(values != nullptr && count != nullptr);
    const Dims& dims = tensor->*field;
    *values = new int64_t[dims.size()];
    *count = dims.size();
    std::ranges::copy(dims, *values);
}

// Allocates before it forms the end pointer, which an impossible count would wrap around.
Dims dimsAt(const int64_t* values, uint64_t count) {
    Dims dims(count);
    std::copy_n(values, count, dims.begin());
    return dims;
}

void describeIn(Tensor& tensor, const int64_t* viewDims, uint64_t rank, aclDataType dataType, const int64_t* strides,
                int64_t offset, aclFormat format, const int64_t* storageDims, uint64_t storageRank, void* data) {
    requireArguments((viewDims != nullptr || rank == 0) && (storageDims != nullptr || storageRank == 0));
    const Dims viewShape = dimsAt(viewDims, rank);
    tensor = {dataType, viewShape, strides != nullptr ? dimsAt(strides, rank) : contiguousStrides(viewShape),
              offset,   format,    dimsAt(storageDims, storageRank),
              format,   data};
}

}  // namespace

std::shared_ptr<const aclTensor> share(const aclTensor& tensor) {
    return Descriptors<aclTensor>::instance().find(&tensor, "aclDestroyTensor");
}

bool Tensor::empty() const { return std::ranges::find(viewShape, 0) != viewShape.end(); }

bool Tensor::contiguous() const {
    if (empty()) return true;
    uint64_t expected = 1;
    for (size_t axis = rank(); axis-- > 0;) {
        if (viewShape[axis] != 1 && static_cast<uint64_t>(strides[axis]) != expected) return false;
        expected *= viewShape[axis];
    }
    return true;
}

std::optional<uint64_t> Tensor::extentBytes() const {
    const int64_t bits = bitsOf(dataType);
    if (!elementCount(viewShape) || offset < 0 || bits == 0) return std::nullopt;
    if (empty()) return 0;
    const std::optional<int64_t> span = isTiled(storageFormat) ? elementCount(storageShape) : viewSpan(*this);
    int64_t end = 0;
    if (!span || __builtin_add_overflow(*span, offset, &end) || __builtin_mul_overflow(end, bits, &end))
        return std::nullopt;
    return (static_cast<uint64_t>(end) + 7) / 8;
}

std::optional<int64_t> elementCount(const Dims& shape) {
    int64_t count = std::ranges::find(shape, 0) == shape.end() ? 1 : 0;
    for (const int64_t size : shape) {
        if (size < 0 || __builtin_mul_overflow(count, size, &count)) return std::nullopt;
    }
    return count;
}

Dims contiguousStrides(const Dims& shape) {
    Dims strides(shape.size());
    // Unsigned, because the shape may be one that phase 1 will refuse as too large.
    uint64_t stride = 1;
    for (size_t axis = shape.size(); axis-- > 0;) {
        strides[axis] = static_cast<int64_t>(stride);
        stride *= shape[axis];
    }
    return strides;
}

bool isTiled(aclFormat format) {
    constexpr aclFormat kPlain[] = {ACL_FORMAT_UNDEFINED, ACL_FORMAT_ND,   ACL_FORMAT_NCHW,
                                    ACL_FORMAT_NHWC,      ACL_FORMAT_HWCN, ACL_FORMAT_NDHWC,
                                    ACL_FORMAT_NCDHW,     ACL_FORMAT_NC,   ACL_FORMAT_NCL};
    return std::ranges::find(kPlain, format) == std::end(kPlain);
}

uint32_t bitsOf(aclDataType type) { return describe(type).bits; }
const char* nameOf(aclDataType type) { return describe(type).name; }

}  // namespace belay::framework

using namespace belay::framework;

size_t aclDataTypeSize(aclDataType dataType) { return (bitsOf(dataType) + 7) / 8; }

aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                          const int64_t* stride, int64_t offset, aclFormat format, const int64_t* storageDims,
                          uint64_t storageDimsNum, void* tensorDataAddr) {
    return guardedAclnn([&] {
        requireLive(tensor);
        describeIn(*tensor, viewDims, viewDimsNum, dataType, stride, offset, format, storageDims, storageDimsNum,
                   tensorDataAddr);
    });
}

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType, const int64_t* stride,
                           int64_t offset, aclFormat format, const int64_t* storageDims, uint64_t storageDimsNum,
                           void* tensorData) {
    aclTensor* made = nullptr;
    guardedAclnn([&] {
        const auto tensor = std::make_shared<aclTensor>();
        describeIn(*tensor, viewDims, viewDimsNum, dataType, stride, offset, format, storageDims, storageDimsNum,
                   tensorData);
        made = Descriptors<aclTensor>::instance().add(tensor);
    });
    return made;
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) {
    return guardedAclnn([&] {
        if (tensor != nullptr) Descriptors<aclTensor>::instance().destroy(tensor);
    });
}

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** viewDims, uint64_t* viewDimsNum) {
    return guardedAclnn([&] { get(tensor, &Tensor::viewShape, viewDims, viewDimsNum); });
}

aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** storageDims, uint64_t* storageDimsNum) {
    return guardedAclnn([&] { get(tensor, &Tensor::storageShape, storageDims, storageDimsNum); });
}

aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** stridesValue, uint64_t* stridesNum) {
    return guardedAclnn([&] { get(tensor, &Tensor::strides, stridesValue, stridesNum); });
}

aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
    return guardedAclnn([&] { get(tensor, &Tensor::offset, offset); });
}
aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
    return guardedAclnn([&] { get(tensor, &Tensor::viewFormat, format); });
}
aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType) {
    return guardedAclnn([&] { get(tensor, &Tensor::dataType, dataType); });
}
aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** addr) {
    return guardedAclnn([&] { get(tensor, &Tensor::data, addr); });
}

aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* addr) {
    return guardedAclnn([&] {
        requireLive(tensor);
        tensor->data = addr;
    });
}
