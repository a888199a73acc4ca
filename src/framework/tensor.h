// What is behind aclTensor.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "belay/acl/tensor.h"
#include "runtime/errors.h"

namespace belay::framework {

using namespace runtime;

using Dims = std::vector<int64_t>;

// A descriptor, as the program gave it: nothing in it has been checked. Strides and the offset count elements.
struct Tensor {
    aclDataType dataType = ACL_DT_UNDEFINED;
    Dims viewShape = {};
    Dims strides = {};  // one for each axis of the view
    int64_t offset = 0;
    aclFormat viewFormat = ACL_FORMAT_ND;
    Dims storageShape = {};
    aclFormat storageFormat = ACL_FORMAT_ND;
    void* data = nullptr;  // the start of the storage, before the offset

    size_t rank() const { return viewShape.size(); }
    bool empty() const;
    // Row-major without gaps. Axes of size 1 may have any stride.
    bool contiguous() const;
    // The bytes from `data` to the end of the last element: that of the view, or of the storage in a tiled format.
    // Nothing when a size, stride or offset is negative, the type has no size, or the result overflows.
    std::optional<uint64_t> extentBytes() const;
};

// Nothing when a size is negative or the product overflows.
std::optional<int64_t> elementCount(const Dims& shape);
Dims contiguousStrides(const Dims& shape);
// Whether the storage is cut into blocks, as in NZ, so that strides do not describe it.
bool isTiled(aclFormat format);
// 0 for a type without a fixed size.
uint32_t bitsOf(aclDataType type);
// Such as "ACL_FLOAT16".
const char* nameOf(aclDataType type);

}  // namespace belay::framework

namespace belay::opdev {
struct TensorState;
}  // namespace belay::opdev

// Executors share it, so the order of destruction is free.
struct aclTensor : belay::framework::Tensor {
    mutable std::shared_ptr<belay::opdev::TensorState> state;  // once a hand-written layer has seen it
};

namespace belay::framework {

// Refuses a tensor that has been destroyed.
std::shared_ptr<const aclTensor> share(const aclTensor& tensor);

}  // namespace belay::framework
