// Instructions that reach into another core of their block. A vector core's regions in L1 mean the cube core's, and a
// cube core's regions in UB mean a vector core's.
#pragma once

#include "machine/core.h"

namespace belay::machine {

// Block state.
struct BlockCube {
    Core* core = nullptr;  // null in a vector kernel
};

struct BlockVectors {
    Core* cores[2] = {};  // by sub-block; null where the kernel has none
};

// A cube core's operand in UB means the first vector core's, unless it has this position, which no tensor in UB has.
inline constexpr AscendC::TPosition kInSecondUb = AscendC::TPosition::CO2;

constexpr Operand inUbOf(uint32_t subBlock, Operand operand) {
    if (subBlock != 0) operand.position = kInSecondUb;
    return operand;
}

// The core that has the operand's buffer.
[[gnu::always_inline]] inline Core& holderOf(Core& core, const Operand& operand) {
    const bool onCube = core.kind() == CoreKind::Cube;
    if (operand.space != (onCube ? Space::UB : Space::L1)) return core;
    Core* other = onCube ? core.blockState<BlockVectors>().cores[operand.position == kInSecondUb ? 1 : 0]
                         : core.blockState<BlockCube>().core;
    return other != nullptr ? *other : core;
}

// Whether the cores of a block reach one another's buffers by paths of their own, so that only flags order them.
inline constexpr chip::PerArch<bool> kHasPathsInBlock = {false, true};

inline std::byte* destinationOf(const Instruction& copy, Core& core) {
    return holderOf(core, copy.region(0)).at(copy.region(0));
}

void issueToCube(Core& core, Instruction& copy);

// The first region is the destination and the second the source.
inline void issueCopy(Core& core, Instruction& copy) {
    if (copy.region(0).space == Space::L1 && core.kind() == CoreKind::Vector) return issueToCube(core, copy);
    core.issue(copy);
}

// Where those bytes of the SSBuffer lie on the host.
void* reachSharedScalars(Core& core, uint64_t offset, uint64_t count);

}  // namespace belay::machine
