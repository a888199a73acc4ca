#include "check/scalar_cache.h"

#include "check/conflicts.h"

namespace belay::check {
namespace {

constexpr uint64_t kLineBytes = machine::kCacheLineBytes;

uint64_t lineOf(uint64_t address) { return address / kLineBytes * kLineBytes; }

// The bytes of the line that the span covers.
uint64_t bytesIn(uint64_t line, Span span) {
    const uint64_t first = std::max(span.begin, line) - line;
    const uint64_t end = std::min(span.end, line + kLineBytes) - line;
    return (~uint64_t{0} >> (kLineBytes - (end - first))) << first;
}

}  // namespace

RemoteClock::Pointer ScalarCache::scalarAccess(Span bytes, Stamp& stamp) {
    const RemoteClock::Pointer& now = ordering_.scalarClock().remote;
    RemoteClock::Pointer atLoad = now;
    for (uint64_t address = lineOf(bytes.begin); address < bytes.end; address += kLineBytes) {
        const auto [entry, loaded] = lines_.try_emplace(address, Line{now});
        Line& line = entry->second;
        const uint64_t touched = bytesIn(address, bytes);
        if (loaded) {
            line.polled = lastFlush_ && (lastFlush_->entire || lastFlush_->line == address);
            lastFlush_.reset();
            loadOrder_.push_back(address);
        }
        if (stamp.use == Use::Read) {
            stamp.handshake = line.polled;
            if ((touched & ~line.dirty) != 0) atLoad = line.remoteAtLoad;
            if ((line.stale & touched) != 0)
                report(stamp, line.staleBy, line.staleBy.use, address, line.stale & touched);
        } else {
            line.stale &= ~touched;
            if (line.stale != 0) report(line.staleBy, stamp, Use::DirtyLine, address, line.stale);
            if (line.dirty == 0) line.remoteAtStore = now;
            line.dirty |= touched;
            line.store = stamp;
        }
    }
    // The chip's replacement policy is not published. Here the line loaded first goes first.
    for (; loadOrder_.size() > capacity_; loadOrder_.pop_front()) evict(lines_.find(loadOrder_.front()), false);
    return atLoad;
}

void ScalarCache::checkDirectAccess(const Region& region, Span hull, const Stamp& stamp) {
    if (const auto first = lines_.lower_bound(lineOf(hull.begin)); first == lines_.end() || first->first >= hull.end)
        return;
    region.forEachRun([&](uint64_t begin, uint64_t bytes) {
        for (auto at = lines_.lower_bound(lineOf(begin)); at != lines_.end() && at->first < begin + bytes; ++at) {
            Line& line = at->second;
            const uint64_t touched = bytesIn(at->first, {begin, begin + bytes});
            if (stamp.use == Use::Read) {
                if ((line.dirty & touched) != 0)
                    report(stamp, line.store, Use::DirtyBytes, at->first, line.dirty & touched);
                continue;
            }
            if (line.dirty != 0) report(stamp, line.store, Use::DirtyLine, at->first, touched);
            line.stale |= touched;
            line.staleBy = stamp;
        }
    });
}

void ScalarCache::report(const Stamp& later, Stamp earlier, Use earlierUse, uint64_t line, uint64_t bytes) {
    earlier.use = earlierUse;
    findings_.add(Kind::StaleCache, Severity::Error, later.site, earlier.site, later.core, [&] {
        const Overlap overlap{{line + std::countr_zero(bytes), line + std::bit_width(bytes)},
                              static_cast<uint64_t>(std::popcount(bytes))};
        return describeStaleCache({later, earlier, overlap, Place::of(races_.allocationAt(overlap.span.begin))});
    });
}

// To other cores a dirty line is one long access, from its load to this flush.
void ScalarCache::evict(Lines::iterator entry, bool requested) {
    const uint64_t address = entry->first;
    const Line line = std::move(entry->second);
    lines_.erase(entry);
    if (line.dirty == 0) return;
    if (!requested) unflushed_.remove(address);
    Stamp stamp = line.store;
    stamp.epoch = ordering_.scalarEpoch();
    stamp.use = Use::DirtyBytes;
    stamp.handshake = requested;
    machine::LaneMask{{line.dirty, 0}}.forEachStretch(kLineBytes, [&](uint32_t first, uint32_t count) {
        races_.recordForOthers(runAt(Space::Global, address + first, count), stamp, line.remoteAtStore);
    });
    stamp.use = Use::DirtyLine;
    const uint64_t begin = std::max(address, races_.allocationAt(address + std::countr_zero(line.dirty)).begin);
    races_.recordForOthers(runAt(Space::Global, begin, address + kLineBytes - begin), stamp, line.remoteAtLoad);
    races_.noteWriteBack(address, line.dirty, stamp, line.remoteAtLoad);
}

std::vector<uint64_t> ScalarCache::flush(const machine::CacheFlush& request) {
    lastFlush_ = request;
    std::vector<uint64_t> dirty;
    std::erase_if(loadOrder_, [&](uint64_t address) {
        if (!request.entire && address != request.line) return false;
        const auto entry = lines_.find(address);
        if (entry->second.dirty != 0) dirty.push_back(address);
        evict(entry, true);
        return true;
    });
    return dirty;
}

void ScalarCache::flushAtEnd() {
    while (!lines_.empty()) evict(lines_.begin(), false);
    loadOrder_.clear();
}

}  // namespace belay::check
