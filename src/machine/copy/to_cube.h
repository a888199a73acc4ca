// Copies that a vector core makes into the L1 of its block's cube core.
#pragma once

#include "machine/core.h"

namespace belay::machine {

inline void issueCopy(Core& core, Instruction& copy) { core.issue(copy); }
inline std::byte* destinationOf(const Instruction& copy, Core& core) { return core.at(copy.region(0)); }

}  // namespace belay::machine
