// Copies that a vector core makes into the L1 of its block's cube core. The instruction is the vector core's, and its
// regions in L1 mean the cube core's.
#pragma once

#include "machine/core.h"

namespace belay::machine {

// Block state.
struct BlockCube {
    Core* core = nullptr;  // null in a vector kernel
};

// The core that has the operand's buffer.
inline Core& holderOf(Core& core, const Operand& operand) {
    if (operand.space != Space::L1 || core.kind() == CoreKind::Cube) return core;
    Core* cube = core.blockState<BlockCube>().core;
    return cube != nullptr ? *cube : core;
}

inline std::byte* destinationOf(const Instruction& copy, Core& core) {
    return holderOf(core, copy.region(0)).at(copy.region(0));
}

void issueToCube(Core& core, Instruction& copy);

// The first region is the destination and the second the source.
inline void issueCopy(Core& core, Instruction& copy) {
    if (copy.region(0).space == Space::L1 && core.kind() == CoreKind::Vector) return issueToCube(core, copy);
    core.issue(copy);
}

}  // namespace belay::machine
