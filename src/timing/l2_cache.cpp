#include "timing/l2_cache.h"

#include <algorithm>
#include <span>

namespace belay::timing {

using chip::kL2LineBytes;

L2Cache::L2Cache(const chip::Soc& soc, uint32_t sharers)
    : capacity_(static_cast<uint32_t>(chip::timingOf(soc.arch->id).memory.l2Usable * static_cast<double>(soc.l2Bytes) /
                                      sharers / kL2LineBytes)) {}

void L2Cache::beginLaunch() {
    // Each small allocation has a page of its own, and a long program makes ever more.
    constexpr size_t kMostPages = 4096;
    constexpr uint64_t kLaunchesKept = 256;
    if (++launch_ % kLaunchesKept == 0 && pages_.size() > kMostPages)
        std::erase_if(pages_, [&](const auto& entry) { return entry.second.launch + kLaunchesKept < launch_; });
    recentPages_ = {};
    filledAtLaunch_ = ++filled_;
    distinct_ = 0;
}

L2Cache::Page& L2Cache::pageOf(uint64_t line) {
    const uint64_t number = line / kPageLines;
    auto& [known, page] = recentPages_[number % recentPages_.size()];
    if (page == nullptr || known != number) {
        known = number;
        page = &pages_[number];
        page->launch = launch_;
    }
    return *page;
}

void L2Cache::touch(const Transfer& transfer, Outcome& outcome) {
    // The counters are locals, since a store to a stamp could otherwise be one to a member.
    const uint32_t capacity = keepsAll_ ? UINT32_MAX : capacity_;
    const uint32_t start = filledAtLaunch_;
    const uint32_t writes = transfer.writes ? 1 : 0;
    const bool allocates = !transfer.bypassesL2;
    uint32_t filled = filled_;
    uint32_t misses = 0;
    uint32_t unused = 0;
    uint32_t dirtied = 0;
    const auto touchLine = [&](uint32_t& stamp) {
        // In 31 bits, so that the stamps may wrap around.
        const uint32_t age = (2 * filled - (stamp & ~1U)) / 2;
        const uint32_t held = static_cast<uint32_t>(stamp > 1) & static_cast<uint32_t>(age < capacity);
        unused += stamp == 0 || (allocates && age > filled - start) ? 1 : 0;
        misses += 1 - held;
        if (!allocates) {
            stamp = std::max(stamp, 1U);
            return;
        }
        const uint32_t dirty = stamp & held;
        filled += 1 - held;
        dirtied += writes & ~dirty;
        stamp = 2 * filled + (writes | dirty);
    };
    uint64_t address = transfer.address;
    for (uint32_t row = 0; row < transfer.rows; ++row, address += transfer.stride) {
        const uint64_t end = (address + transfer.run - 1) / kL2LineBytes + 1;
        outcome.requests += end - address / kL2LineBytes;
        for (uint64_t line = address / kL2LineBytes; line < end;) {
            const uint64_t count = std::min(end - line, kPageLines - line % kPageLines);
            for (uint32_t& stamp : std::span(pageOf(line).stamps).subspan(line % kPageLines, count)) touchLine(stamp);
            line += count;
        }
    }
    filled_ = filled;
    distinct_ += unused;
    outcome.misses += misses;
    if (dirtied != 0) written_.emplace_back(filled, dirtied);
}

uint64_t L2Cache::evict() {
    if (written_.empty() || filled_ - written_.front().first < capacity_) return 0;
    const uint64_t lines = written_.front().second;
    written_.pop_front();
    return lines;
}

}  // namespace belay::timing
