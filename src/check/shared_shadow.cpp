#include "check/shared_shadow.h"

#include "machine/instruction.h"

namespace belay::check {
namespace {

// Between cores the cache decides when a scalar write lands, and that has records of its own.
Lane sharedLane(Lane lane) { return lane == kScalarWriteLane ? kScalarLane : lane; }

CoreId higherCore(const Conflict& conflict) { return std::max(conflict.later.core, conflict.earlier.core); }

}  // namespace

void SharedShadow::check(CoreId core, const Record& record, const OnConflict& onConflict) {
    const Span hull = record.shape.hull();
    const RemoteClock* earliest = record.remoteAtLoad.get();
    if (earliest != nullptr && earliest->saturated()) return;
    const auto search = [&](IntervalShadow& shadow, Epoch known) {
        if (shadow.newest() <= known) return;
        shadow.forEachOverlap(record.shape.region(), hull, known, [&](const Stamp& theirs, const Overlap& overlap) {
            if (theirs.core == core) return;
            const bool ordered =
                RemoteClock::knows(record.remote.get(), theirs.core, sharedLane(theirs.lane), theirs.epoch);
            onConflict(record, theirs, overlap, ordered);
        });
    };
    for (Holder& holder : holders_) {
        if (holder.core == core || !conflict(holder.use, record.stamp.use) || !holder.shadow.mayOverlap(hull)) continue;
        const Epochs* known = earliest != nullptr ? earliest->find(holder.core) : nullptr;
        search(holder.shadow, known != nullptr ? (*known)[holder.lane] : 0);
    }
    for (size_t use = 0; use < kUseCount; ++use) {
        if (conflict(static_cast<Use>(use), record.stamp.use) && neverOrdered_[use].mayOverlap(hull))
            search(neverOrdered_[use], 0);
    }
}

void SharedShadow::add(CoreId core, std::span<const Record* const> records, bool last, Epoch scalarBatch,
                       const OnConflict& onConflict) {
    const std::lock_guard lock(mutex_);
    // All checks come first, so that the batch cannot cover up what it conflicts with.
    for (const Record* record : records) check(core, *record, onConflict);
    auto holder = holders_.end();
    for (const Record* record : records) {
        Stamp stamp = record->stamp;
        wasWritten_ |= stamp.use != Use::Read;
        if (pipeOf(stamp.lane) == Pipe::S) stamp.epoch = std::min(stamp.epoch, scalarBatch);
        if (last) {
            stamp.epoch = IntervalShadow::kNeverKnown;
            neverOrdered_[static_cast<size_t>(stamp.use)].add(record->shape, stamp);
            continue;
        }
        const auto holds = [&](const Holder& h) {
            return h.core == core && h.lane == sharedLane(stamp.lane) && h.use == stamp.use;
        };
        if (holder == holders_.end() || !holds(*holder)) holder = std::find_if(holders_.begin(), holders_.end(), holds);
        if (holder == holders_.end()) holder = holders_.insert(holder, {core, sharedLane(stamp.lane), stamp.use});
        holder->shadow.add(record->shape, stamp);
    }
}

void SharedShadow::retire(CoreId core) {
    const std::lock_guard lock(mutex_);
    for (Holder& holder : holders_) {
        if (holder.core == core) neverOrdered_[static_cast<size_t>(holder.use)].absorb(holder.shadow);
    }
    std::erase_if(holders_, [&](const Holder& holder) { return holder.core == core; });
}

void SharedShadow::noteOverwrite(Kind kind, const Conflict& conflict) {
    const auto [first, second] = std::minmax(conflict.later.site, conflict.earlier.site);
    Overwrites& all = overwrites_.try_emplace({kind, first, second}, Overwrites{conflict}).first->second;
    if (higherCore(conflict) < higherCore(all.shown)) all.shown = conflict;
    ++all.count;
    const auto [begin, end] = conflict.overlap.span;
    all.bytes.add(begin, end);
    if (kind != Kind::StaleCache) return;
    for (uint64_t line = begin - begin % machine::kCacheLineBytes; line < end; line += machine::kCacheLineBytes)
        all.lines.insert(line);
}

void SharedShadow::reportOverwrites(Findings& findings) {
    if (overwrites_.empty()) return log_.clear();
    Overlap contested;
    std::set<uint64_t> lines;
    for (const auto& [key, all] : overwrites_) {
        if (all.lines.empty()) contested.add(all.bytes.span.begin, all.bytes.span.end);
        lines.insert(all.lines.begin(), all.lines.end());
    }
    const Span disputed = contested.bytes != 0 ? log_.findDisputed(contested.span) : Span{};
    const std::set<uint64_t> lossy = log_.findLossy(lines);
    for (const auto& [key, all] : overwrites_) {
        const auto& [kind, site, other] = key;
        const bool cached = kind == Kind::StaleCache;
        const bool differs = cached ? std::ranges::any_of(all.lines, [&](uint64_t at) { return lossy.contains(at); })
                                    : disputed.overlaps(all.bytes.span);
        const auto describe = !differs ? describeEqualWrites : cached ? describeStaleCache : describeRaceBetweenCores;
        findings.add(
            kind, differs ? Severity::Error : Severity::Warning, site, other, higherCore(all.shown),
            [&, &shown = all.shown] { return describe(shown); }, all.count);
    }
    overwrites_.clear();
    log_.clear();
}

std::vector<Touch> SharedShadow::touches() const {
    std::vector<Touch> touches;
    const auto setOf = [&](const Stamp& stamp) -> SparseBytes& {
        for (Touch& touch : touches) {
            if (touch.stamp.site != stamp.site || touch.stamp.use != stamp.use) continue;
            if (stamp.core < touch.stamp.core) touch.stamp = stamp;
            return touch.bytes;
        }
        return touches.emplace_back(Touch{stamp, {}}).bytes;
    };
    // What a cache writes back has a record as a write too.
    for (const Holder& holder : holders_) {
        if (holder.use <= Use::Atomic) holder.shadow.sortInto(setOf);
    }
    for (const Use use : {Use::Read, Use::Write, Use::Atomic}) neverOrdered_[static_cast<size_t>(use)].sortInto(setOf);
    return touches;
}

}  // namespace belay::check
