// Cutting a count into parts. Host code and kernels share these.
#pragma once

#include <cstdint>

#include "belay/inline.h"

namespace belay::ops {

BELAY_ANYWHERE constexpr int64_t partsOf(int64_t total, int64_t part) { return (total + part - 1) / part; }
BELAY_ANYWHERE constexpr int64_t padTo(int64_t total, int64_t multiple) { return partsOf(total, multiple) * multiple; }

struct Slice {
    int64_t first;
    int64_t count;
};

// Part `index` of [0, total). The last one may be short.
BELAY_ANYWHERE constexpr Slice partAt(int64_t index, int64_t part, int64_t total) {
    const int64_t first = index * part;
    return {first, total - first < part ? total - first : part};
}

}  // namespace belay::ops
