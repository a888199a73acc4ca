// What the host side of an operator and its kernel.asc share.
#pragma once

#include "ops/common/integers.h"

namespace belay::ops {

// The unit of on-chip addresses, and of most lengths and strides in instructions.
inline constexpr int64_t kBlockBytes = 32;
// The cube works on fractals: 16 rows of one block each.
inline constexpr int64_t kFractalHeight = 16;

// A kernel.asc is compiled once for each architecture. Its launch functions take this first, so that the two builds
// are overloads.
template <int NpuArch>
struct StreamOn {
    void* handle = nullptr;
};

}  // namespace belay::ops
