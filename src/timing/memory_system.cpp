#include "timing/memory_system.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "numeric/arithmetic.h"

namespace belay::timing {

using chip::kL2LineBytes;

double hbmRateOf(const chip::Soc& soc, double clockMhz) {
    return chip::timingOf(soc.arch->id).memory.hbmOverHint * soc.hbmRateHint * soc.cubeCores * soc.clockMhz / clockMhz;
}

double l2RateOf(const chip::Soc& soc) {
    return chip::timingOf(soc.arch->id).memory.l2OverHint * soc.l2RateHint * soc.cubeCores;
}

bool isMisaligned(const Transfer& transfer, const chip::MemoryTiming& timing) {
    // A burst that is shorter than the boundary only has to keep to its own length.
    const uint64_t boundary = std::min(static_cast<uint64_t>(timing.preferredAlignment.value),
                                       std::max<uint64_t>(std::bit_floor(transfer.run), chip::kBlockBytes));
    // One long run loses only at its ends.
    const bool isLong = transfer.run >= 8 * kL2LineBytes;
    return transfer.mover < Transfer::Mover::Threads && !isLong && !transfer.isAlignedTo(boundary);
}

double SharedChannel::serve(double start, double cycles) {
    while (!ends_.empty() && ends_.top() <= start) ends_.pop();
    free_ = std::max(free_, start) + cycles;
    const double end = std::min(free_, start + cycles * static_cast<double>(ends_.size() + 1));
    ends_.push(end);
    return end;
}

MemorySystem::MemorySystem(const chip::Soc& soc, double clockMhz, L2Cache& cache, uint32_t sharers)
    : timing_(chip::timingOf(soc.arch->id).memory),
      hbmRate_(hbmRateOf(soc, clockMhz) / sharers),
      l2Rate_(l2RateOf(soc) / sharers),
      hbmLatency_(timing_.l2Latency + (timing_.hbmLatency - timing_.l2Latency) * clockMhz / soc.clockMhz),
      cache_(cache) {}

double MemorySystem::engineCyclesOf(const Transfer& transfer) const {
    using enum Transfer::Mover;
    if (transfer.mover >= Threads) return 0;
    // Rows that start inside a block have to be shifted, or merged with what is there.
    const bool isRagged = !transfer.isAlignedTo(chip::kBlockBytes);
    const auto bytes = static_cast<double>(transfer.bytes());
    if (transfer.mover == Fixpipe) return isRagged ? transfer.rows * timing_.raggedRow : 0;
    const double nzRate = isRagged ? timing_.misalignedNzRate : timing_.offLineNzRate;
    const bool isSlow = transfer.mover == CopyToNz && (isRagged || isMisaligned(transfer, timing_));
    const double rate = transfer.writes ? timing_.writeRate.value : isSlow ? nzRate : timing_.readRate.value;
    return bytes / rate + transfer.rows * timing_.burst;
}

void MemorySystem::add(const Transfer& transfer, double start, Demand& demand) {
    if (transfer.holds != 0) {
        double& until = heldUntil_[transfer.address];
        until = std::max(until, start) + transfer.holds;
        demand.linesFreeAt = std::max(demand.linesFreeAt, until);
    }
    cache_.touch(transfer, demand.lines);
    demand.bytes += transfer.bytes();
    demand.engineCycles += engineCyclesOf(transfer);
}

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
    Demand demand;
    for (bool more = true; more; ++next) {
        add(transfers[next], start, demand);
        more = transfers[next].continues;
    }
    const auto [lines, bytes, engineCycles, linesFreeAt] = demand;
    cycles = first.mover == Transfer::Mover::Fixpipe ? cycles + engineCycles : std::max(cycles, engineCycles);
    const auto requests = static_cast<double>(lines.requests);
    const double missShare = static_cast<double>(lines.misses) / requests;
    // L2 fetches whole lines. A plain write needs nothing from HBM.
    const uint64_t fetched = first.writes && !first.isAtomic ? 0
                             : first.bypassesL2              ? bytes * lines.misses / lines.requests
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
        const double mean = timing_.l2Latency + missShare * (hbmLatency_ - timing_.l2Latency);
        cycles = std::max(cycles, requests * mean / timing_.linesInFlight);
        latency = lines.misses != 0 ? hbmLatency_ : timing_.l2Latency.value;
        latency += first.toL1 ? timing_.intoL1Latency.value : 0;
    }
    const bool isScalar = first.mover == Transfer::Mover::Scalar;
    double free = std::max(start + std::max(cycles, isScalar ? 0 : timing_.shortestCopy.value), linesFreeAt);
    const auto queueFor = [&](SharedChannel& channel, double needed) {
        free = std::max(free, channel.serve(start, needed));
    };
    const bool shortBursts = first.bypassesL2 && first.run < kL2LineBytes;
    const double share = isMisaligned(first, timing_) ? timing_.misalignedShare
                         : shortBursts                ? timing_.shortBurstShare.value
                                                      : 1;
    hbmCycles += static_cast<double>(fetched) / share / hbmRate_;
    const double l2Cycles = first.isAtomic ? static_cast<double>(bytes) * timing_.atomicCost / l2Rate_
                                           : static_cast<double>(bytes - std::min(bytes, fetched)) / l2Rate_;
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
