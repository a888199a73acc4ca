#include "machine/reservations.h"

#include <algorithm>

namespace belay::machine {

void overdraw(Core& core, Space space, Span beyond, std::string message, std::string fix) {
    std::vector<Overdraft>& all = core.state<Overdrafts>().all;
    const auto same = std::ranges::find_if(all, [&](const Overdraft& each) {
        return each.site == core.site() && each.space == space && each.bytes.begin <= beyond.end &&
               beyond.begin <= each.bytes.end;
    });
    if (same == all.end()) {
        all.push_back({space, beyond, core.site(), core.api()});
    } else {
        same->bytes = {std::min(same->bytes.begin, beyond.begin), std::max(same->bytes.end, beyond.end)};
    }
    core.notice(Kind::Capacity, Severity::Warning, std::move(message), std::move(fix));
}

void checkPlace(Core& core, Space space, uint64_t address, uint64_t bytes) {
    const uint64_t capacity = core.arch().capacityOf(space);
    const uint64_t end = address + bytes;
    if (end <= capacity || bytes == 0 || space == Space::Global) [[likely]]
        return;
    overdraw(core, space, {std::max(address, capacity), end},
             fmt::format("{} takes bytes {} to {} of {}, which holds {}", core.api(), address, end - 1, nameOf(space),
                         capacity),
             "check the address and the size, or use smaller tiles");
}

Site siteOf(const Core& core, const Overdraft& overdraft) {
    return {{overdraft.site}, overdraft.api, core.name(), "", "reserved here, with no room for it"};
}

void addOverdraftSite(Core& core, Space space, Span bytes, Finding& fault) {
    const std::vector<Overdraft>& all = core.state<Overdrafts>().all;
    const auto found = std::find_if(all.rbegin(), all.rend(), [&](const Overdraft& each) {
        return each.space == space && each.bytes.overlaps(bytes);
    });
    if (found == all.rend()) return;
    fault.fix = fmt::format("reserve less at or before line ${}, so that everything fits in {}", fault.sites.size(),
                            nameOf(space));
    fault.sites.push_back(siteOf(core, *found));
}

}  // namespace belay::machine
