// Moving elements within UB along strided axes, at any alignment. The chips have no one instruction for that: their
// libraries chain Brcb, Copy, GatherMask and TransDataTo5HD, or use unaligned register loads and stores.
#pragma once

#include <initializer_list>
#include <span>

#include "library/compose/steps.h"

namespace belay::library {

// Strides are in elements. A source stride of 0 repeats the source.
struct MoveAxis {
    uint64_t count;
    uint64_t dstStride;
    uint64_t srcStride;
};

inline constexpr size_t kMaxMoveAxes = 9;

// The outermost axis comes first. Elements are of dst's type, which has at least 8 bits. Ends with a barrier.
void rearrange(const Operand& dst, const Operand& src, std::span<const MoveAxis> axes);
inline void rearrange(const Operand& dst, const Operand& src, std::initializer_list<MoveAxis> axes) {
    rearrange(dst, src, std::span(axes));
}

// What the chip's instructions demand of a tensor, and `rearrange` does not: UB, and a multiple of 32 bytes.
void requireBlockInUb(Core& core, const char* name, const Operand& operand);
void requireRowsOfBlocks(Core& core, const char* rows, ElementType type, uint64_t length);

// The buffer that the chip's library works in, or the register file alone where it leaves the buffer untouched.
Scratch scratchIfNeeded(Core& core, const Temporary& temporary, uint64_t minimum, const char* query);
// For a call that needs that buffer on the chip but not here. Overwrites it, so that a program which keeps something
// there fails as it would on the chip.
void spoilBuffer(Core& core, const Temporary& temporary, uint64_t minimum, const char* query);

}  // namespace belay::library
