#include "machine/reservations.h"

#include <algorithm>

namespace belay::machine {

void overdraw(Core& core, Space space, Span beyond, std::string message, std::string fix, std::vector<Site> buffers) {
    std::vector<Overdraft>& all = core.state<Overdrafts>().all;
    const auto same = std::ranges::find_if(all, [&](const Overdraft& each) {
        return each.site == core.site() && each.space == space && each.bytes.begin <= beyond.end &&
               beyond.begin <= each.bytes.end;
    });
    if (same == all.end()) {
        all.push_back({space, beyond, core.site(), core.api(), buffers});
    } else {
        same->bytes = {std::min(same->bytes.begin, beyond.begin), std::max(same->bytes.end, beyond.end)};
    }
    core.notice(Kind::Capacity, Severity::Warning, std::move(message), std::move(fix), std::move(buffers));
}

void checkReservedUb(Core& core, Space space, Span bytes) {
    const chip::Architecture& arch = core.arch();
    const uint64_t limit = std::max(core.launch().kernel.usableUbBytes, arch.ubReported);
    if (space != Space::UB || bytes.end <= limit || bytes.end > arch.capacityOf(Space::UB) || bytes.begin == bytes.end)
        return;
    core.notice(
        Kind::Capacity, Severity::Warning,
        fmt::format("{} takes UB up to byte {}, but {} keeps what lies past {} KiB for its library and its compiler",
                    core.api(), bytes.end - 1, arch.name, limit / 1024),
        "use smaller tiles, or take the size of UB from GetCoreMemSize");
}

void checkPlace(Core& core, Space space, uint64_t address, uint64_t bytes) {
    const uint64_t capacity = core.arch().capacityOf(space);
    const uint64_t end = address + bytes;
    checkReservedUb(core, space, {address, end});
    if (end <= capacity || bytes == 0 || space == Space::Global) [[likely]]
        return;
    overdraw(core, space, {std::max(address, capacity), end},
             fmt::format("{} takes bytes {} to {} of {}, which holds {}", core.api(), address, end - 1, nameOf(space),
                         capacity),
             "check the address and the size, or use smaller tiles");
}

void addSitesOf(const Core& core, const Overdraft& overdraft, Finding& finding) {
    finding.sites.push_back({{overdraft.site}, overdraft.api, core.name(), "", "reserved here, with no room for it"});
    finding.sites.insert(finding.sites.end(), overdraft.buffers.begin(), overdraft.buffers.end());
}

void addOverdraftSite(Core& core, Space space, Span bytes, Finding& fault) {
    const std::vector<Overdraft>& all = core.state<Overdrafts>().all;
    const auto found = std::find_if(all.rbegin(), all.rend(), [&](const Overdraft& each) {
        return each.space == space && each.bytes.overlaps(bytes);
    });
    if (found == all.rend()) return;
    fault.fix = fmt::format("reserve less at or before line ${}, so that everything fits in {}", fault.sites.size(),
                            nameOf(space));
    addSitesOf(core, *found, fault);
}

}  // namespace belay::machine
