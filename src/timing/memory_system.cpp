#include "timing/memory_system.h"

#include <algorithm>
#include <utility>

#include "numeric/arithmetic.h"

namespace belay::timing {

using chip::kL2LineBytes;

double hbmRateOf(const chip::Soc& soc) {
    return chip::timingOf(soc.arch->id).memory.hbmOverHint * soc.hbmRateHint * soc.cubeCores;
}

double l2RateOf(const chip::Soc& soc) {
    return chip::timingOf(soc.arch->id).memory.l2OverHint * soc.l2RateHint * soc.cubeCores;
}

L2Cache::Page& L2Cache::pageOf(uint64_t line) {
    const uint64_t number = line / kPageLines;
    auto& [known, page] = recentPages_[number % recentPages_.size()];
    if (page == nullptr || known != number) {
        known = number;
        page = &pages_[number];
    }
    return *page;
}

void L2Cache::touch(const Transfer& transfer, Outcome& outcome) {
    // The counters are locals, since a store to a stamp could otherwise be one to a member.
    const uint32_t capacity = capacity_;
    const uint32_t writes = transfer.writes ? 1 : 0;
    const bool allocates = !transfer.bypassesL2;
    uint32_t filled = filled_;
    uint32_t misses = 0;
    uint32_t unused = 0;
    uint32_t dirtied = 0;
    const auto touchLine = [&](uint32_t& stamp) {
        // In 31 bits, so that the stamps may wrap around.
        const uint32_t held =
            static_cast<uint32_t>(stamp > 1) & static_cast<uint32_t>((2 * filled - (stamp & ~1U)) / 2 < capacity);
        unused += stamp == 0 ? 1 : 0;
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
            for (uint32_t& stamp : std::span(pageOf(line)).subspan(line % kPageLines, count)) touchLine(stamp);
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

double SharedChannel::serve(double start, double cycles) {
    while (!ends_.empty() && ends_.top() <= start) ends_.pop();
    free_ = std::max(free_, start) + cycles;
    const double end = std::min(free_, start + cycles * static_cast<double>(ends_.size() + 1));
    ends_.push(end);
    return end;
}

MemorySystem::MemorySystem(const chip::Soc& soc, uint32_t sharers)
    : timing_(chip::timingOf(soc.arch->id).memory),
      hbmRate_(hbmRateOf(soc) / sharers),
      l2Rate_(l2RateOf(soc) / sharers),
      cache_(static_cast<uint64_t>(timing_.l2Usable * static_cast<double>(soc.l2Bytes) / sharers)) {}

// Cores that make the same read at the same point of their programs do so together.
bool MemorySystem::joinsAnotherCore(const Transfer& transfer, size_t ordinal) {
    return std::exchange(uncachedReads_[ordinal % uncachedReads_.size()], {transfer.address, ordinal}) ==
           std::pair(transfer.address, ordinal);
}

double MemorySystem::writeBackCycles(uint64_t lines) const {
    const double cycles = static_cast<double>(lines * kL2LineBytes) / hbmRate_;
    return cycles * timing_.writeBackCost + std::min(cycles, timing_.writeBackStart.value);
}

MemorySystem::Service MemorySystem::serve(const Chunks<Transfer>& transfers, size_t& next, double start,
                                          double cycles) {
    const size_t ordinal = next;
    const Transfer& first = transfers[next];
    L2Cache::Outcome lines;
    uint64_t bytes = 0;
    for (bool more = true; more; ++next) {
        cache_.touch(transfers[next], lines);
        bytes += uint64_t{transfers[next].run} * transfers[next].rows;
        more = transfers[next].continues;
    }
    const auto requests = static_cast<double>(lines.requests);
    const double missShare = static_cast<double>(lines.misses) / requests;
    // L2 fetches whole lines. A write needs nothing from HBM.
    const uint64_t fetched = first.writes       ? 0
                             : first.bypassesL2 ? bytes * lines.misses / lines.requests
                                                : lines.misses * kL2LineBytes;
    double hbmCycles = 0;
    const auto writeBack = [&](uint64_t count) {
        traffic_.toHbm += count * kL2LineBytes;
        hbmCycles += writeBackCycles(count);
    };
    if (first.writes && first.bypassesL2) writeBack(ceilDiv(bytes, kL2LineBytes));
    while (const uint64_t evicted = cache_.evict()) writeBack(evicted);
    (first.writes ? traffic_.written : traffic_.read) += bytes;
    traffic_.fromHbm += fetched;

    double latency = timing_.writeLatency;
    if (!first.writes) {
        const double mean = timing_.l2Latency + missShare * (timing_.hbmLatency - timing_.l2Latency);
        cycles = std::max(cycles, requests * mean / timing_.linesInFlight);
        latency = lines.misses != 0 ? timing_.hbmLatency : timing_.l2Latency;
    }
    double free = start + std::max(cycles, timing_.shortestCopy.value);
    const auto queueFor = [&](SharedChannel& channel, double needed) {
        free = std::max(free, channel.serve(start, needed));
    };
    const bool shortBursts = first.bypassesL2 && first.run < kL2LineBytes;
    const double share = first.misaligned ? timing_.misalignedShare : shortBursts ? timing_.shortBurstShare.value : 1;
    hbmCycles += static_cast<double>(fetched) / share / hbmRate_;
    const double l2Cycles = static_cast<double>(bytes - std::min(bytes, fetched)) / l2Rate_;
    traffic_.hbmBusy += hbmCycles;
    // The times of hits and of misses add up. Writes into L2 go on beside both.
    if (first.writes) queueFor(writes_, l2Cycles);
    if (hbmCycles != 0 || !first.writes) queueFor(reads_, hbmCycles + (first.writes ? 0 : l2Cycles));
    if (first.bypassesL2 && !first.writes && joinsAnotherCore(first, ordinal)) {
        queueFor(sameLine_, requests * (first.toL1 ? timing_.sameLineIntoL1 : timing_.sameLineIntoUb));
    }
    return {free, free + latency};
}

Traffic MemorySystem::traffic() const {
    Traffic traffic = traffic_;
    traffic.distinct = cache_.distinctLines() * kL2LineBytes;
    return traffic;
}

}  // namespace belay::timing
