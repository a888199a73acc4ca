// What the tiling function tells the kernel.
#pragma once

#include <cstdint>

constexpr uint64_t kFloatKey = 1;
constexpr uint64_t kHalfKey = 2;

// Two inputs and one output, each double-buffered.
constexpr uint32_t kQueues = 3;
constexpr uint32_t kBuffersPerQueue = 2;

struct OpNameTilingData {
    uint64_t length;       // elements in all
    uint64_t blockLength;  // elements for each core; the last may have fewer
    uint32_t tileLength;   // elements in one buffer
    float alpha;
};
