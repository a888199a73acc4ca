// Mistakes that show in one instruction alone.
#pragma once

#include "check/findings.h"

namespace belay::check {

void reportOverrun(machine::Core& core, const Region& region, Span hull, Findings& findings);

// The hardware lets a tensor reach into its neighbours, which is hardly ever meant.
inline void checkWithinOwner(machine::Core& core, const Region& region, Span hull, Findings& findings) {
    const device::Owner& owner = region.owner;
    // A static tensor's size need not be whole blocks, but a copy's always is.
    const uint64_t end = (owner.begin + owner.size + 31) / 32 * 32;
    if (owner.size != 0 && (hull.end > end || hull.begin < owner.begin)) reportOverrun(core, region, hull, findings);
}

// As the instruction is issued: a tensor from a queue must not have been freed.
void checkLease(machine::Core& core, const Region& region, Findings& findings);

// A vector instruction's source and destination may be the same bytes, but a shifted overlap has no defined result.
void checkPartialOverlap(machine::Core& core, const machine::Instruction& instruction, Findings& findings);

}  // namespace belay::check
