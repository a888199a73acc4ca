#include "check/scalar_cache.h"

#include <fmt/core.h>

#include "check/conflicts.h"

namespace belay::check {
namespace {

constexpr uint64_t kLineBytes = machine::kCacheLineBytes;
constexpr Span kEverywhere = {0, UINT64_MAX};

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
        Line* const held = lines_.find(address);
        Line& line = held != nullptr ? *held : load(address);
        const uint64_t touched = bytesIn(address, bytes);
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
    return atLoad;
}

ScalarCache::Line& ScalarCache::load(uint64_t address) {
    if (const uint64_t victim = lines_.victim()) evict(victim, false);
    const bool polled = lastFlush_ && (lastFlush_->entire || lastFlush_->line == address);
    lastFlush_.reset();
    return lines_.load(address, {ordering_.scalarClock().remote, polled});
}

void ScalarCache::checkDirectAccess(const Region& region, Span hull, const Stamp& stamp) {
    const std::vector<uint64_t> near = lines_.within({lineOf(hull.begin), hull.end});
    if (near.empty()) return;
    region.forEachRun([&](uint64_t begin, uint64_t bytes) {
        for (auto at = std::ranges::lower_bound(near, lineOf(begin)); at != near.end() && *at < begin + bytes; ++at) {
            Line& line = *lines_.find(*at);
            const uint64_t touched = bytesIn(*at, {begin, begin + bytes});
            if (stamp.use == Use::Read) {
                if ((line.dirty & touched) != 0) report(stamp, line.store, Use::DirtyBytes, *at, line.dirty & touched);
                continue;
            }
            if (line.dirty != 0) report(stamp, line.store, Use::DirtyLine, *at, touched);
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
void ScalarCache::evict(uint64_t address, bool requested) {
    const Line line = lines_.drop(address);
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
    for (const uint64_t address : lines_.within(request.entire ? kEverywhere : Span{request.line, request.line + 1})) {
        if (lines_.find(address)->dirty != 0) dirty.push_back(address);
        evict(address, true);
    }
    return dirty;
}

void ScalarCache::discard(CallSite site) {
    for (const uint64_t address : lines_.within(kEverywhere)) {
        const Line& line = *lines_.find(address);
        if (line.dirty == 0) continue;
        findings_.add(Kind::StaleCache, Severity::Error, line.store.site, site, line.store.core, [&] {
            return Finding{
                .message = fmt::format("{} wrote only to the data cache, which {} discards", line.store.api,
                                       site != 0 ? "dci" : "a kernel that is built with --cce-no-dcache-flush"),
                .fix = "call DataCacheCleanAndInvalid on those bytes after line $0",
                .sites = {siteOf(line.store, "writes")}};
        });
    }
}

void ScalarCache::flushAtEnd() {
    for (const uint64_t address : lines_.within(kEverywhere)) evict(address, false);
}

}  // namespace belay::check
