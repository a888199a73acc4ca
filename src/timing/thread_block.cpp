#include "timing/thread_block.h"

#include <algorithm>
#include <utility>

#include "chip/thread_timing.h"

namespace belay::timing {

using chip::kSectorBytes;
using chip::kThreadTiming;
using machine::ThreadEvent;

void ThreadBlockCost::Sectors::add(uint64_t sector) {
    const uint64_t begin = sector * kSectorBytes;
    if (!spans.empty() && spans.back().end == begin) {
        spans.back().end += kSectorBytes;
        return;
    }
    spans.push_back({begin, begin + kSectorBytes});
    constexpr size_t kFirstLimit = 4096;
    if (spans.size() < std::max(limit, kFirstLimit)) return;
    merge();
    limit = 2 * spans.size();
}

void ThreadBlockCost::Sectors::merge() {
    std::ranges::sort(spans, {}, &machine::Span::begin);
    size_t kept = 0;
    for (const machine::Span& span : spans) {
        if (kept != 0 && span.begin <= spans[kept - 1].end) {
            spans[kept - 1].end = std::max(spans[kept - 1].end, span.end);
        } else {
            spans[kept++] = span;
        }
    }
    spans.resize(kept);
}

void ThreadBlockCost::add(const ThreadEvent& access) {
    if (site_ == 0) site_ = access.site;
    if (access.thread / machine::kWarpSize != warp_) endWarp();
    warp_ = access.thread / machine::kWarpSize;
    const auto used = sources_.begin() + static_cast<ptrdiff_t>(usedSources_);
    auto source =
        std::find_if(sources_.begin(), used, [&](const Source& each) { return each.first.site == access.site; });
    if (source == used) {
        if (usedSources_++ == sources_.size()) source = sources_.emplace(sources_.end());
        source->first = access;
    }
    const uint32_t number = source->counts[access.thread % machine::kWarpSize]++;
    if (number == source->accesses.size()) source->accesses.emplace_back();
    WarpAccess& together = source->accesses[number];
    together.addresses[together.lanes++] = access.address;
}

void ThreadBlockCost::costInUb(const ThreadEvent& kind, WarpAccess& access) {
    cost_.bytes += uint64_t{access.lanes} * kind.bytes;
    if (kind.kind >= ThreadEvent::Kind::Atomic) {
        accesses_ += kThreadTiming.atomicInUb * access.lanes;
        return;
    }
    uint32_t wanted[chip::kSubbanks] = {};
    uint64_t next = 0;
    uint32_t words = 0;
    for (const uint64_t address : std::span(access.addresses, access.lanes)) {
        const uint64_t end = (address + kind.bytes - 1) / chip::kSubbankBytes + 1;
        for (next = std::max(next, address / chip::kSubbankBytes); next < end; ++next, ++words)
            ++wanted[next % chip::kSubbanks];
    }
    const uint32_t least = (words + chip::kSubbanks - 1) / chip::kSubbanks;
    const double conflict = kThreadTiming.conflict * (std::ranges::max(wanted) - least);
    cost_.conflictCycles += conflict;
    // The warp's instruction is issued again for each.
    issue_ += conflict;
    accesses_ += least;
}

void ThreadBlockCost::costInGlobal(const ThreadEvent& kind, WarpAccess& access) {
    const bool writes = kind.kind >= ThreadEvent::Kind::Write;
    // Lanes that update different words, and want nothing back, go together.
    const bool merges = !kind.isUsed && kind.bytes <= sizeof(uint32_t);
    const double serial = !merges ? kThreadTiming.atomicInGlobalWithResult : kThreadTiming.atomicInGlobal;
    const uint32_t pieces = std::max(kind.bytes / chip::kWidestThreadAccess, 1U);
    accesses_ += kThreadTiming.access * pieces;
    uint64_t previous = 0;
    uint64_t next = 0;
    for (const uint64_t address : std::span(access.addresses, access.lanes)) {
        const bool joins = merges && address / kSectorBytes < next && address != previous;
        previous = address;
        if (kind.kind >= ThreadEvent::Kind::Atomic && !joins) atomics_[address / kSectorBytes] += serial;
        const uint64_t end = (address + kind.bytes - 1) / kSectorBytes + 1;
        for (next = std::max(next, address / kSectorBytes); next < end; ++next) {
            accesses_ += kThreadTiming.request * pieces;
            sectors_[writes ? 1 : 0].add(next);
        }
    }
}

// The loads of one pass through a warp's code are taken to be in flight together.
void ThreadBlockCost::endWarp() {
    size_t waits = 0;
    for (Source& source : std::span(sources_).first(std::exchange(usedSources_, 0))) {
        const bool isInUb = source.first.space == Space::UB;
        for (WarpAccess& access : source.accesses) {
            std::sort(access.addresses, access.addresses + access.lanes);
            isInUb ? costInUb(source.first, access) : costInGlobal(source.first, access);
        }
        if (!isInUb && source.first.kind == ThreadEvent::Kind::Read) waits = std::max(waits, source.accesses.size());
        source.accesses.clear();
        std::ranges::fill(source.counts, 0);
    }
    waits_[warp_] += waits;
}

// While one warp waits for memory the others run.
void ThreadBlockCost::endPhase() {
    endWarp();
    const uint32_t waits = std::ranges::max(waits_);
    double longest = std::max(issue_, accesses_) + (waits != 0 ? kThreadTiming.latency.value : 0);
    longest = std::max(longest, waits * kThreadTiming.latency);
    for (const auto& [sector, cycles] : atomics_) allAtomics_[sector] += cycles;
    cost_.cycles += longest;
    issue_ = accesses_ = 0;
    std::ranges::fill(waits_, 0);
    if (!atomics_.empty()) atomics_ = {};
}

void ThreadBlockCost::follow(std::span<const ThreadEvent> events) {
    for (const ThreadEvent& event : events) {
        // How often a thread looks while it waits depends on the host.
        if (event.isAccess() && event.kind != ThreadEvent::Kind::Poll) add(event);
        if (event.kind == ThreadEvent::Kind::Work) {
            endWarp();
            issue_ += kThreadTiming.instruction * static_cast<double>(event.value);
        } else if (event.kind == ThreadEvent::Kind::Barrier) {
            endPhase();
            cost_.cycles += kThreadTiming.barrier;
        }
    }
}

Cost ThreadBlockCost::finish() {
    endPhase();
    cost_.cycles += kThreadTiming.start;
    return cost_;
}

std::vector<Transfer> ThreadBlockCost::takeTransfers(bool written) {
    constexpr uint64_t kLongestRun = uint64_t{1} << 30;
    Sectors& sectors = sectors_[written ? 1 : 0];
    sectors.merge();
    std::vector<Transfer> transfers;
    const auto add = [&](uint64_t address, uint64_t bytes, double holds) {
        transfers.push_back({.address = address,
                             .run = static_cast<uint32_t>(std::min(bytes, kLongestRun)),
                             .holds = static_cast<float>(holds),
                             .mover = Transfer::Mover::Threads,
                             .writes = written});
    };
    for (const machine::Span& span : sectors.spans) add(span.begin, span.end - span.begin, 0);
    if (!written) return transfers;
    for (const auto& [sector, cycles] : allAtomics_) add(sector * kSectorBytes, 1, cycles);
    return transfers;
}

}  // namespace belay::timing
