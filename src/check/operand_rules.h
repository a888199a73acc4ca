// Mistakes that show in one instruction alone.
#pragma once

#include "check/findings.h"
#include "machine/leases.h"

namespace belay::check {

// The hardware lets a tensor reach into its neighbours, which is hardly ever meant.
inline bool overrunsOwner(const device::Owner& owner, Span hull) {
    // A static tensor's size need not be whole blocks, but a copy's always is.
    const uint64_t end = (owner.begin + owner.size + 31) / 32 * 32;
    return (hull.end > end || hull.begin < owner.begin) && owner.size != 0;
}

// As the instruction is issued: a tensor from a queue must not have been freed.
[[gnu::always_inline]] inline bool wasFreed(machine::Core& core, const device::Owner& owner) {
    if (owner.slot == 0) return false;
    const auto& entries = core.state<machine::Leases>().entries;
    return owner.slot <= entries.size() && entries[owner.slot - 1].current != owner.lease;
}

void reportOverrun(machine::Core& core, const Region& region, Span hull, Severity severity, Findings& findings);
void reportFreed(machine::Core& core, const Region& region, Findings& findings);

inline void checkLease(machine::Core& core, const Region& region, Findings& findings) {
    if (wasFreed(core, region.owner)) reportFreed(core, region, findings);
}

// A buffer that its pool had no room for lies in memory that is another's.
void checkOverdrafts(machine::Core& core, const Region& region, Span hull, Findings& findings);

}  // namespace belay::check
