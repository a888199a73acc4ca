#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "framework/tensor.h"

namespace belay::ops {

struct NotPositiveDefinite {
    int64_t matrix;  // the lowest index in the flattened batch
    int64_t order;   // of the first leading minor that is not positive
};

uint64_t choleskyHostWorkspace(int64_t n, int64_t matrices);

// Factors every matrix, whether or not another fails. `out` may be `self`.
std::optional<NotPositiveDefinite> choleskyOnHost(const framework::Tensor& self, bool upper,
                                                  const framework::Tensor& out, std::span<std::byte> workspace);

}  // namespace belay::ops
