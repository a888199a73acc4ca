// Element types, formats and shapes, as hand-written aclnn layers reason about them.
#pragma once

#include <complex>
#include <unordered_set>

#include "belay/opdev/handles.h"
#include "belay/project/host_floats.h"
#include "belay/project/host_helpers.h"

namespace op {

constexpr uint64_t MAX_DIM_NUM = gert::Shape::kMaxDimNum;
constexpr uint32_t kDataTypeSizeBitOffset = ge::kDataTypeSizeBitOffset;

using ShapeVector = FVector<int64_t>;
using Shape = gert::Shape;
using Format = ge::Format;
using DataType = ge::DataType;
using StorageShape = gert::StorageShape;
using StorageFormat = gert::StorageFormat;

enum CoreType { AI_CORE, AI_CPU, DVPP, NO_CALC };
enum class OpExecMode : uint32_t { OP_EXEC_MODE_DEFAULT, OP_EXEC_MODE_HF32, OP_EXEC_MODE_RESERVED = 0xFFFFFFFF };
enum class OpImplMode : uint32_t {
    IMPL_MODE_DEFAULT = 0x1,
    IMPL_MODE_HIGH_PERFORMANCE = 0x2,
    IMPL_MODE_HIGH_PRECISION = 0x4,
    IMPL_MODE_SUPER_PERFORMANCE = 0x8,
    IMPL_MODE_SUPPORT_OUT_OF_BOUND_INDEX = 0x10,
    IMPL_MODE_ENABLE_FLOAT32_EXECUTION = 0x20,
    IMPL_MODE_ENABLE_HI_FLOAT32_EXECUTION = 0x40,
    IMPL_MODE_KEEP_FP16 = 0x80,
    IMPL_MODE_RESERVED = 0xFFFFFFFF,
};

inline bool CheckType(DataType type, const std::initializer_list<DataType>& allowed) {
    return std::count(allowed.begin(), allowed.end(), type) != 0;
}

bool IsComplexType(DataType type);
bool IsFloatingType(DataType type);
bool IsIntegralType(DataType type, bool countsBool = false);
bool IsRealNumberType(DataType type);
bool IsNumberType(DataType type);
bool IsBasicType(DataType type);
// By PyTorch's rules. DT_UNDEFINED for a pair that has none.
DataType PromoteType(DataType first, DataType second);
bool CanCast(DataType from, DataType to);
// As ge::GetSizeByDataType, but 16 for a type without a size.
size_t TypeSize(DataType type);
int64_t CalcShapeBytes(int64_t count, DataType type, bool roundsUp = false);

constexpr DataType ToOpDataType(aclDataType type) {
    return type != ACL_DT_UNDEFINED ? static_cast<DataType>(type) : ge::DT_UNDEFINED;
}
aclDataType ToAclDataType(DataType type);
constexpr Format ToOpFormat(aclFormat format) {
    return format != ACL_FORMAT_UNDEFINED ? static_cast<Format>(format) : ge::FORMAT_MAX;
}
constexpr aclFormat ToAclFormat(Format format) {
    return format < ge::FORMAT_END ? static_cast<aclFormat>(format) : ACL_FORMAT_UNDEFINED;
}

// Whether the storage is cut into blocks.
bool IsPrivateFormat(Format format);
using ge::GetPrimaryFormat;
using ge::GetSubFormat;
constexpr Format GetPrimaryFormat(Format format) { return static_cast<Format>(format & 0xFF); }
constexpr bool HasSubFormat(int32_t format) { return GetSubFormat(format) != 0; }
constexpr bool HasC0Format(int32_t format) { return (format >> 24 & 0xF) != 0; }
constexpr int64_t GetC0Format(int32_t format) { return int64_t{1} << (format >> 24 & 0xF) >> 1; }
constexpr Format GetFormatFromSub(int32_t primary, int32_t sub) {
    return static_cast<Format>((primary & 0xFF) | (sub & 0xFFFF) << 8);
}

inline ShapeVector ToShapeVector(const Shape& shape) { return {&shape[0], &shape[0] + shape.GetDimNum()}; }
inline void ToShape(const int64_t* sizes, uint64_t rank, Shape& shape) {
    shape.SetScalar();
    for (uint64_t axis = 0; axis < rank; ++axis) shape.AppendDim(sizes[axis]);
}
inline void ToShape(const ShapeVector& sizes, Shape& shape) { ToShape(sizes.data(), sizes.size(), shape); }
inline void ToContiguousStrides(const Shape& shape, Strides& strides) { strides = belay::opdev::denseStridesOf(shape); }
inline bool BroadcastInferShape(const Shape& first, const Shape& second, Shape& result) {
    return Ops::Base::BroadcastShape(&first, &second, &result);
}
inline bool CheckBroadcastShape(const Shape& first, const Shape& second) {
    Shape result;
    return BroadcastInferShape(first, second, result);
}

inline bool IsContiguous(const aclTensor* tensor) { return tensor == nullptr || belay::opdev::isContiguous(tensor); }
// Whether the elements are dense in some order of the axes, and for several tensors in the same one.
bool CanPickViewAsContiguous(const aclTensor* tensor);
bool CanPickViewAsContiguous(std::initializer_list<const aclTensor*> tensors);
// Whether the view lies inside the storage.
bool Validate(const aclTensor* tensor);

ge::AscendString ToString(DataType type);
ge::AscendString ToString(const std::initializer_list<DataType>& types);
ge::AscendString ToString(Format format);
ge::AscendString ToString(const Shape& shape);
ge::AscendString ToString(const Strides& strides);
inline ge::AscendString ToString(const std::string& text) { return text.c_str(); }

}  // namespace op
