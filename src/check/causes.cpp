#include "check/causes.h"

#include "numeric/arithmetic.h"

namespace belay::check {

void Causes::set(Space space, Span bytes, const Cause* cause) {
    std::vector<const Cause*>& blocks = byBlock_[indexOf(space)];
    const uint64_t end = ceilDiv(bytes.end, chip::kBlockBytes);
    if (blocks.size() < end) blocks.resize(end);
    std::fill(blocks.data() + bytes.begin / chip::kBlockBytes, blocks.data() + end, cause);
}

const Cause* Causes::ofFirstRead(machine::Core& core, const Place& place, const std::function<Span()>& bytes) {
    Cause& cause = made_[{core.site(), place.allocatedAt}];
    if (cause) return &cause;
    Finding sites = {.sites = {core.here()}};
    sites.sites[0].note = fmt::format("is the first to read them, in {}", place.describe(bytes()));
    place.addAllocationSite(sites);
    if (sites.sites.size() > 1) sites.sites[1].note = "those bytes are allocated here";
    for (Site& site : sites.sites) site.isContext = true;
    cause = std::make_shared<const std::vector<Site>>(std::move(sites.sites));
    return &cause;
}

}  // namespace belay::check
