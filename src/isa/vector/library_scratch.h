// The end of UB, which some calls of the chip's library overwrite whatever a kernel keeps there.
#pragma once

#include "isa/control.h"

namespace belay::isa {

// The name of the library's own regions there, by whose address the checker tells them from a kernel's.
inline constexpr char kLibraryScratch[] = "the reserved end of UB";

constexpr uint64_t libraryScratchBegin(const chip::Architecture& arch) {
    return arch.capacityOf(Space::UB) - arch.scratchBytes;
}

// Writes `value` to the first `count` elements, or to as many as fit, and waits for that. Returns where they are.
Operand fillLibraryScratch(Core& core, ElementType type, uint64_t value, uint64_t count);

// Fills bytes of UB on the V pipe, with no regard to the mask.
void issueOverwrite(Core& core, const char* name, const Operand& dst, uint64_t bytes, uint64_t value);

}  // namespace belay::isa
