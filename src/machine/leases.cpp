#include "machine/leases.h"
#include <algorithm>

namespace belay::machine {

void Leases::noteHandout(Space space, Span bytes) {
    for (Entry& entry : entries) {
        if (entry.space == space && entry.bytes.overlaps(bytes)) entry.given = ++handouts;
    }
}

bool Leases::hasSuccessor(const Operand& freed) const {
    const Entry& own = entries[freed.owner.slot - 1];
    if (static_cast<uint16_t>(own.current - freed.owner.lease) > 1) return true;
    const Span bytes{freed.owner.begin, freed.owner.begin + freed.owner.size};
    return std::ranges::any_of(entries, [&](const Entry& entry) {
        return entry.given > own.freed && entry.space == freed.space && entry.bytes.overlaps(bytes);
    });
}

}  // namespace belay::machine
