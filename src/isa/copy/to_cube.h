// Instructions that reach into another core of their block. A vector core's regions in L1 mean the cube core's, and a
// cube core's regions in UB mean a vector core's.
#pragma once

#include "isa/control.h"

namespace belay::isa {

constexpr Operand inUbOf(uint32_t subBlock, Operand operand) {
    if (subBlock != 0) operand.placement = Placement::SecondUb;
    return operand;
}

inline std::byte* destinationOf(const Instruction& copy, Core& core) {
    return core.holderOf(copy.region(0)).at(copy.region(0));
}

void issueToCube(Core& core, Instruction& copy);

// The first region is the destination and the second the source.
inline void issueCopy(Core& core, Instruction& copy) {
    if (copy.region(0).space == Space::L1 && core.kind() == CoreKind::Vector) return issueToCube(core, copy);
    core.issue(copy);
}

}  // namespace belay::isa
