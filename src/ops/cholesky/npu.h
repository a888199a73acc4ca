#pragma once

#include "ops/cholesky/host.h"
#include "ops/cholesky/kernel.h"
#include "ops/staging/npu.h"

namespace belay::ops {

// The plan for factoring tensors with these descriptors, at whatever addresses.
class CholeskyOnNpu {
public:
    CholeskyOnNpu(const framework::Tensor& self, bool upper, const framework::Tensor& out);

    uint64_t workspaceBytes() const { return layout_.bytes(); }
    // Factors every matrix, whether or not another fails. `out` may be `self`.
    std::optional<NotPositiveDefinite> operator()(const framework::Tensor& self, const framework::Tensor& out,
                                                  std::span<std::byte> workspace) const;

private:
    CholeskyTiling tiling_;
    WorkspaceLayout layout_;
    DenseArray self_;
    DenseArray out_;
    WorkspaceLayout::Part work_;
    WorkspaceLayout::Part reports_;
};

}  // namespace belay::ops
