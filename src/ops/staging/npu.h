// Kernels take dense arrays of one type. Tensors with other strides or types reach them through the workspace.
#pragma once

#include "ops/common/engine.h"

namespace belay::ops {

void copyBytesOnNpu(uint8_t* from, uint8_t* to, int64_t bytes);

// A tensor as a row-major array of some type: the tensor's own memory if it is that already, and else a copy.
class DenseArray {
public:
    using Workspace = std::span<std::byte>;

    // Only float converts, to and from the 16-bit float types.
    DenseArray(const framework::Tensor& tensor, aclDataType type, WorkspaceLayout& layout);

    uint8_t* address(const framework::Tensor& tensor, Workspace workspace) const;
    // Brings the array up to date for a kernel to read, and gives its address.
    uint8_t* read(const framework::Tensor& tensor, Workspace workspace) const;
    // Passes on to the tensor what a kernel has written to the array.
    void writeBack(const framework::Tensor& tensor, Workspace workspace) const;

private:
    // The tensor's shape and type, without gaps.
    framework::Tensor packed(const framework::Tensor& tensor, Workspace workspace) const;

    aclDataType type_;
    std::optional<WorkspaceLayout::Part> packed_;
    std::optional<WorkspaceLayout::Part> converted_;
};

}  // namespace belay::ops
