// Shapes, tensors and attributes as tiling and inference functions see them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <new>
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

// Which axes a graph adds for a format. Only none can be stated.
class ExpandDimsType {};

class StorageFormat {
public:
    StorageFormat() = default;
    StorageFormat(ge::Format origin, ge::Format storage, const ExpandDimsType& = {})
        : origin_(origin), storage_(storage) {}

    void SetOriginFormat(ge::Format format) { origin_ = format; }
    void SetStorageFormat(ge::Format format) { storage_ = format; }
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
    StorageFormat& MutableFormat() { return format_; }
    void SetOriginFormat(ge::Format format) { format_.SetOriginFormat(format); }
    void SetStorageFormat(ge::Format format) { format_.SetStorageFormat(format); }

private:
    ge::DataType type_ = ge::DT_UNDEFINED;
    StorageFormat format_;
};

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };

struct TensorPlacementUtils {
    static bool IsOnDeviceHbm(TensorPlacement where) { return where == kOnDeviceHbm; }
    static bool IsOnDeviceP2p(TensorPlacement where) { return where == kOnDeviceP2p; }
    static bool IsOnHostFollowing(TensorPlacement where) { return where == kFollowing; }
    static bool IsOnHostNotFollowing(TensorPlacement where) { return where == kOnHost; }
    static bool IsOnDevice(TensorPlacement where) { return IsOnDeviceHbm(where) || IsOnDeviceP2p(where); }
    static bool IsOnHost(TensorPlacement where) { return IsOnHostFollowing(where) || IsOnHostNotFollowing(where); }
};

// Values that belong to someone else.
class TensorData {
public:
    TensorData(const void* values = nullptr, std::nullptr_t /*manager*/ = nullptr, size_t bytes = 0,
               TensorPlacement placement = kTensorPlacementEnd)
        : values_(const_cast<void*>(values)), bytes_(bytes), placement_(placement) {}

    void* GetAddr() const { return values_; }
    size_t GetSize() const { return bytes_; }
    TensorPlacement GetPlacement() const { return placement_; }

private:
    void* values_;
    size_t bytes_;
    TensorPlacement placement_;
};

// Tests pass a tensor where a shape is due, so the shape comes first.
struct ShapeOfTensor {
    StorageShape shape_;
};

class Tensor : private ShapeOfTensor, public CompileTimeTensorDesc {
public:
    Tensor() = default;
    Tensor(const StorageShape& shape, const CompileTimeTensorDesc& description, const void* values)
        : ShapeOfTensor{shape},
          CompileTimeTensorDesc(description),
          data_(values, nullptr, GetSize(), values != nullptr ? kOnHost : kOnDeviceHbm) {}
    Tensor(const StorageShape& shape, const StorageFormat& format, ge::DataType type)
        : Tensor(shape, {type, format}, nullptr) {}
    Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement placement, ge::DataType type,
           void* values, std::nullptr_t /*manager*/ = nullptr, const Stride& stride = {}, int64_t offset = 0)
        : ShapeOfTensor{shape},
          CompileTimeTensorDesc(type, format),
          stride_(stride),
          offset_(offset),
          data_(values, nullptr, GetSize(), placement) {}

    // The bytes of a tensor without axes, and then room for its values.
    static std::unique_ptr<uint8_t[]> CreateFollowing(int64_t count, ge::DataType type, size_t& bytes) {
        const int64_t room = ge::GetSizeInBytes(count, type);
        if (room < 0) return nullptr;
        std::unique_ptr<uint8_t[]> memory(new uint8_t[bytes = sizeof(Tensor) + room]());
        (new (memory.get()) Tensor({}, {}, type))->SetData({nullptr, nullptr, static_cast<size_t>(room), kFollowing});
        return memory;
    }

    const StorageShape& GetShape() const { return shape_; }
    StorageShape& GetShape() { return shape_; }
    const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
    const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
    Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
    Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), GetDataType()); }

    // Without axes unless the tensor is a view whose strides the kernel must follow.
    const Stride& GetStride() const { return stride_; }
    Stride& MutableStride() { return stride_; }
    int64_t GetOffset() const { return offset_; }

    TensorPlacement GetPlacement() const { return data_.GetPlacement(); }
    const TensorData& GetTensorData() const { return data_; }
    void SetData(const TensorData& data) { data_ = data; }
    // Null unless the operator declares that it depends on this input's values.
    const void* GetAddr() const {
        return GetPlacement() == kFollowing ? this + 1 : static_cast<const void*>(data_.GetAddr());
    }
    void* GetAddr() { return GetPlacement() == kFollowing ? this + 1 : data_.GetAddr(); }
    template <typename T>
    const T* GetData() const {
        return static_cast<const T*>(GetAddr());
    }
    template <typename T>
    T* GetData() {
        return static_cast<T*>(GetAddr());
    }

private:
    Stride stride_;
    int64_t offset_ = 0;
    TensorData data_;
};

using TensorV2 = Tensor;

template <typename T>
class Range {
public:
    Range() = default;
    explicit Range(T* both) : Range(both, both) {}
    Range(T* min, T* max) : min_(min), max_(max) {}

    bool operator==(const Range& other) const {
        return (min_ == other.min_ && max_ == other.max_) || (*min_ == *other.min_ && *max_ == *other.max_);
    }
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
    // Fakers give such a one for the sizes of the workspaces.
    ContinuousVector() : data_(nullptr), size_(0), capacity_(sizeof(own_) / sizeof(own_[0])) {}
    ContinuousVector(const void* data, size_t size) : data_(const_cast<void*>(data)), size_(size), capacity_(size) {}

    // The bytes of an empty one, and then room for its elements.
    template <typename T>
    static std::unique_ptr<uint8_t[]> Create(size_t capacity) {
        if (capacity > UINT32_MAX) return nullptr;
        std::unique_ptr<uint8_t[]> memory(new uint8_t[sizeof(ContinuousVector) + capacity * sizeof(T)]());
        (new (memory.get()) ContinuousVector(memory.get() + sizeof(ContinuousVector), capacity))->SetSize(0);
        return memory;
    }

    const void* GetData() const { return data_ != nullptr ? data_ : own_; }
    void* MutableData() { return data_ != nullptr ? data_ : own_; }
    size_t GetSize() const { return size_; }
    size_t GetCapacity() const { return capacity_; }
    ge::graphStatus SetSize(size_t size) {
        if (size > capacity_) return ge::GRAPH_FAILED;
        size_ = size;
        return ge::GRAPH_SUCCESS;
    }

private:
    void* data_;
    size_t size_;
    size_t capacity_;
    size_t own_[16] = {};
};

class ContinuousVectorVector {
public:
    explicit ContinuousVectorVector(const std::vector<ContinuousVector>& lists) : lists_(lists) {}

    size_t GetSize() const { return lists_.size(); }
    const ContinuousVector* Get(size_t index) const { return index < lists_.size() ? &lists_[index] : nullptr; }

private:
    std::vector<ContinuousVector> lists_;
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

    const ContinuousVectorVector* GetListListInt(size_t index) const {
        return GetAttrPointer<ContinuousVectorVector>(index);
    }

private:
    std::vector<const void*> values_;
};

}  // namespace gert
