// GatherMask: packs the elements that a pattern of bits keeps.
#pragma once

#include "belay/ascendc/vector_gather.h"
#include "isa/moves.h"

namespace belay::isa {

// A built-in pattern keeps one element in every `period`, starting with element `first`.
struct BuiltIn {
    uint8_t period;
    uint8_t first;
};

inline constexpr BuiltIn kBuiltIns[] = {{2, 0}, {2, 1}, {4, 0}, {4, 1}, {4, 2}, {4, 3}, {1, 0}};

void issueKeep(Core& core, const Operand& dst, const Operand& src, const device::KeepPattern& pattern, uint16_t repeats,
               Strides strides);

uint64_t readKept(Core& core);

}  // namespace belay::isa
