// The kernels that invert a batch of complex matrices: what they are told, and how they are launched.
#pragma once

#include "ops/common/launch.h"

namespace belay::ops {

inline constexpr int64_t kLargestInverse = 256;
// A complex element is two floats, the real part first.
inline constexpr int64_t kParts = 2;

struct InverseTiling {
    int64_t n = 0;
    int64_t matrices = 0;
    int64_t lanes = 0;  // how many matrices a core inverts side by side; 0 for one at a time, in strips
    uint32_t blocks = 0;

    BELAY_ANYWHERE constexpr int64_t rowFloats() const { return n * kParts; }
    BELAY_ANYWHERE constexpr int64_t matrixFloats() const { return n * rowFloats(); }
    // In strips, each core keeps its unfinished matrix in global memory.
    constexpr int64_t workFloats() const { return lanes > 0 ? 0 : blocks * matrixFloats(); }
};

struct InverseAddresses {
    uint8_t* matrices;  // dense, and replaced by their inverses
    uint8_t* info;      // an int32_t for each: 0, or the 1-based index of its first zero pivot
    uint8_t* work;
};

void launchInverse(StreamOn<2201> stream, const InverseAddresses& at, const InverseTiling& tiling);
void launchInverse(StreamOn<3510> stream, const InverseAddresses& at, const InverseTiling& tiling);

}  // namespace belay::ops
