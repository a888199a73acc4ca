// Sizes of temporary buffers.
#pragma once

#include <algorithm>

#include "library/compose/call.h"

namespace belay::library::rows {

// In bytes: the least that the vendor's routine works with, and the most that it has a use for.
struct Room {
    uint64_t minimum;
    uint64_t maximum;
};

constexpr Room exactly(uint64_t bytes) { return {bytes, bytes}; }
constexpr Room ofFloats(uint64_t fewest, uint64_t most) { return {fewest * sizeof(float), most * sizeof(float)}; }

// Any pieces that come to no more than this can be taken.
inline uint64_t bytesToPlanWith(const Scratch& scratch) {
    return std::max(scratch.bytesLeft(), scratch.registerBytesLeft());
}

// Where the routines of dav-3510 keep everything in registers, they take any buffer.
inline Scratch scratchUnlessInRegisters(Core& core, const Temporary& tmp, uint64_t minimum, const char* query) {
    return {core, tmp, core.has(chip::Feature::Registers) ? 0 : minimum, query};
}

}  // namespace belay::library::rows
