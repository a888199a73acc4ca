// The shape that the library's host queries take, and the string of the graph interfaces.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "belay/graph/types.h"

namespace ge {

class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

    // 0 when the rank is unknown.
    size_t GetDimNum() const;
    // 0 beyond the last dimension.
    int64_t GetDim(size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
    graphStatus SetDim(size_t index, int64_t value);
    std::vector<int64_t> GetDims() const { return dims_; }
    // The number of elements: -1 if a dimension is unknown, 0 without dimensions or on overflow.
    int64_t GetShapeSize() const;

private:
    std::vector<int64_t> dims_;
};

}  // namespace ge

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC
