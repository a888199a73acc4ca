// Shapes, tensors and attributes as tiling and inference functions see them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "belay/graph/shape.h"

namespace gert {

class Shape {
public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;

    Shape() = default;
    Shape(const std::initializer_list<int64_t>& dims) {
        for (const int64_t dim : dims) AppendDim(dim);
    }

    size_t GetDimNum() const { return rank_; }
    void SetDimNum(size_t rank) { rank_ = rank < kMaxDimNum ? rank : kMaxDimNum; }
    bool IsScalar() const { return rank_ == 0; }
    void SetScalar() { rank_ = 0; }

    int64_t GetDim(size_t index) const { return index < kMaxDimNum ? dims_[index] : kInvalidDimValue; }
    // Raises the rank if it must.
    void SetDim(size_t index, int64_t value);
    Shape& AppendDim(int64_t value) {
        SetDim(rank_, value);
        return *this;
    }
    // An index beyond kMaxDimNum throws std::out_of_range.
    const int64_t& operator[](size_t index) const { return dims_[checked(index)]; }
    int64_t& operator[](size_t index) { return dims_[checked(index)]; }

    // The number of elements: 1 for a scalar, kInvalidDimValue on overflow.
    int64_t GetShapeSize() const;
    bool operator==(const Shape& other) const;
    bool operator!=(const Shape& other) const { return !(*this == other); }

private:
    static size_t checked(size_t index);

    size_t rank_ = 0;
    int64_t dims_[kMaxDimNum] = {};
};

// In elements.
class Stride {
public:
    Stride() = default;
    Stride(const std::initializer_list<int64_t>& steps) : steps_(steps) {}

    size_t GetDimNum() const { return steps_.GetDimNum(); }
    void SetDimNum(size_t rank) { steps_.SetDimNum(rank); }
    int64_t GetStride(size_t index) const { return steps_.GetDim(index); }
    void SetStride(size_t index, int64_t step) { steps_.SetDim(index, step); }
    Stride& AppendStride(int64_t step) {
        steps_.AppendDim(step);
        return *this;
    }
    const int64_t& operator[](size_t index) const { return steps_[index]; }
    int64_t& operator[](size_t index) { return steps_[index]; }
    bool operator==(const Stride& other) const { return steps_ == other.steps_; }
    bool operator!=(const Stride& other) const { return steps_ != other.steps_; }

private:
    Shape steps_;
};

// The shape that the user sees, and the one in memory. They differ for formats such as FRACTAL_NZ.
class StorageShape {
public:
    StorageShape() = default;
    StorageShape(const std::initializer_list<int64_t>& origin, const std::initializer_list<int64_t>& storage)
        : origin_(origin), storage_(storage) {}

    const Shape& GetShape() const { return origin_; }
    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    Shape& MutableShape() { return origin_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }
    bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }

private:
    Shape origin_;
    Shape storage_;
};

class StorageFormat {
public:
    StorageFormat() = default;
    StorageFormat(ge::Format origin, ge::Format storage) : origin_(origin), storage_(storage) {}

    ge::Format GetOriginFormat() const { return origin_; }
    ge::Format GetStorageFormat() const { return storage_; }

private:
    ge::Format origin_ = ge::FORMAT_ND;
    ge::Format storage_ = ge::FORMAT_ND;
};

class CompileTimeTensorDesc {
public:
    CompileTimeTensorDesc() = default;
    CompileTimeTensorDesc(ge::DataType type, StorageFormat format) : type_(type), format_(format) {}

    ge::DataType GetDataType() const { return type_; }
    void SetDataType(ge::DataType type) { type_ = type; }
    const StorageFormat& GetFormat() const { return format_; }
    ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
    ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }

private:
    ge::DataType type_ = ge::DT_UNDEFINED;
    StorageFormat format_;
};

class Tensor : public CompileTimeTensorDesc {
public:
    Tensor() = default;
    Tensor(const StorageShape& shape, const CompileTimeTensorDesc& description, const void* values)
        : CompileTimeTensorDesc(description), shape_(shape), values_(values) {}

    const StorageShape& GetShape() const { return shape_; }
    StorageShape& GetShape() { return shape_; }
    const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
    const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), GetDataType()); }

    // Without axes unless the tensor is a view whose strides the kernel must follow.
    const Stride& GetStride() const { return stride_; }
    Stride& MutableStride() { return stride_; }

    // Null unless the operator declares that it depends on this input's values.
    const void* GetAddr() const { return values_; }
    template <typename T>
    const T* GetData() const {
        return static_cast<const T*>(values_);
    }

private:
    StorageShape shape_;
    Stride stride_;
    const void* values_ = nullptr;
};

template <typename T>
class Range {
public:
    Range() = default;
    Range(T* min, T* max) : min_(min), max_(max) {}

    T* GetMin() const { return min_; }
    T* GetMax() const { return max_; }
    void SetMin(T* min) { min_ = min; }
    void SetMax(T* max) { max_ = max; }

private:
    T* min_ = nullptr;
    T* max_ = nullptr;
};

using TensorRange = Range<Tensor>;

// A view of the elements of a list attribute.
class ContinuousVector {
public:
    ContinuousVector(const void* data, size_t size) : data_(data), size_(size) {}

    const void* GetData() const { return data_; }
    size_t GetSize() const { return size_; }
    size_t GetCapacity() const { return size_; }

private:
    const void* data_;
    size_t size_;
};

template <typename T>
class TypedContinuousVector : public ContinuousVector {
public:
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

// By position in the operator's definition; null beyond the last.
class RuntimeAttrs {
public:
    RuntimeAttrs() = default;
    explicit RuntimeAttrs(const std::vector<const void*>& values) : values_(values) {}

    size_t GetAttrNum() const { return values_.size(); }
    template <typename T>
    const T* GetAttrPointer(size_t index) const {
        return index < values_.size() ? static_cast<const T*>(values_[index]) : nullptr;
    }
    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
    }
    const TypedContinuousVector<float>* GetListFloat(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<float>>(index);
    }

private:
    std::vector<const void*> values_;
};

}  // namespace gert
