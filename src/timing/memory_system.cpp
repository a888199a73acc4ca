#include "timing/memory_system.h"

#include <algorithm>

namespace belay::timing {

using chip::kL2LineBytes;

double hbmRateOf(const chip::Soc& soc) {
    return chip::timingOf(soc.arch->id).memory.hbmOverHint * soc.hbmRateHint * soc.cubeCores;
}

double l2RateOf(const chip::Soc& soc) {
    return chip::timingOf(soc.arch->id).memory.l2OverHint * soc.l2RateHint * soc.cubeCores;
}

uint32_t& L2Cache::stampOf(uint64_t line) {
    const uint64_t number = line / kPageLines;
    auto& [known, page] = recentPages_[number % recentPages_.size()];
    if (page == nullptr || known != number) {
        known = number;
        page = &pages_[number];
    }
    return (*page)[line % kPageLines];
}

void L2Cache::touch(const Transfer& transfer, Outcome& outcome) {
    uint32_t dirtied = 0;
    uint64_t address = transfer.address;
    for (uint32_t row = 0; row < transfer.rows; ++row, address += transfer.stride) {
        const uint64_t end = (address + transfer.run - 1) / kL2LineBytes + 1;
        outcome.requests += end - address / kL2LineBytes;
        for (uint64_t line = address / kL2LineBytes; line < end; ++line) {
            uint32_t& stamp = stampOf(line);
            // In 31 bits, so that the stamps may wrap around.
            const bool held = stamp > 1 && (2 * filled_ - (stamp & ~1U)) / 2 < capacity_;
            distinct_ += stamp == 0 ? 1 : 0;
            outcome.misses += held ? 0 : 1;
            if (transfer.bypassesL2) {
                stamp = std::max(stamp, 1U);
                continue;
            }
            const uint32_t dirty = held ? stamp & 1 : 0;
            filled_ += held ? 0 : 1;
            dirtied += transfer.writes && dirty == 0 ? 1 : 0;
            stamp = 2 * filled_ + (transfer.writes ? 1 : dirty);
        }
    }
    if (dirtied != 0) written_.emplace_back(filled_, dirtied);
    for (; !written_.empty() && filled_ - written_.front().first >= capacity_; written_.pop_front()) {
        outcome.evicted += written_.front().second;
    }
}

MemorySystem::MemorySystem(const chip::Soc& soc, uint32_t sharers)
    : timing_(chip::timingOf(soc.arch->id).memory),
      hbmRate_(hbmRateOf(soc) / sharers),
      l2Rate_(l2RateOf(soc) / sharers),
      cache_(static_cast<uint64_t>(timing_.l2Usable * static_cast<double>(soc.l2Bytes) / sharers)) {}

bool MemorySystem::joinsAnotherCore(const Transfer& transfer, uint32_t core, double start) {
    const bool joins = std::ranges::any_of(uncachedReads_, [&](const UncachedRead& read) {
        return read.address == transfer.address && read.core != core && start - read.time < 2 * timing_.hbmLatency;
    });
    uncachedReads_[nextUncachedRead_++ % uncachedReads_.size()] = {transfer.address, core, start};
    return joins;
}

MemorySystem::Service MemorySystem::serve(const Chunks<Transfer>& transfers, size_t& next, uint32_t core, double start,
                                          double cycles) {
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
    const uint64_t stored = lines.evicted * kL2LineBytes + (first.writes && first.bypassesL2 ? bytes : 0);
    (first.writes ? traffic_.written : traffic_.read) += bytes;
    traffic_.fromHbm += fetched;
    traffic_.toHbm += stored;

    double latency = timing_.writeLatency;
    if (!first.writes) {
        const double mean = timing_.l2Latency + missShare * (timing_.hbmLatency - timing_.l2Latency);
        cycles = std::max(cycles, requests * mean / timing_.linesInFlight);
        latency = lines.misses != 0 ? timing_.hbmLatency : timing_.l2Latency;
    }
    double free = start + std::max(cycles, timing_.shortestCopy.value);
    const auto queueFor = [&](double& clock, double needed) {
        clock = std::max(clock, start) + needed;
        free = std::max(free, clock);
        return needed;
    };
    traffic_.l2Busy += queueFor(l2Free_, static_cast<double>(bytes) / l2Rate_);
    if (fetched + stored != 0) {
        const double share = first.misaligned                                ? timing_.misalignedShare
                             : first.run < kL2LineBytes && !first.bypassesL2 ? timing_.shortBurstShare.value
                                                                             : 1;
        const double load = static_cast<double>(fetched) / share + static_cast<double>(stored) * timing_.writeBackCost;
        traffic_.hbmBusy += queueFor(hbmFree_, load / hbmRate_);
    }
    if (first.bypassesL2 && !first.writes && joinsAnotherCore(first, core, start)) {
        queueFor(sameLineFree_, requests * (first.toL1 ? timing_.sameLineIntoL1 : timing_.sameLineIntoUb));
    }
    return {free, free + latency};
}

Traffic MemorySystem::traffic() const {
    Traffic traffic = traffic_;
    traffic.distinct = cache_.distinctLines() * kL2LineBytes;
    return traffic;
}

}  // namespace belay::timing
