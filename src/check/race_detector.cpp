#include "check/race_detector.h"

#include <utility>

#include "check/checker.h"
#include "check/conflicts.h"
#include "isa/copy/to_cube.h"
#include "isa/sync/mutex.h"

namespace belay::check {
namespace {

// A check that has to look at more records than this moves the older ones to where it can search them.
constexpr size_t kLongScan = 32;
// The chip's queues are this short or a little longer, so instructions further apart rarely overlap in time.
constexpr Epoch kQueueReach = 16;
constexpr size_t kMostRemembered = 16;
constexpr uint64_t kBlockAfterTensor = 32;

constexpr size_t listOf(Use use, Lane lane) { return static_cast<size_t>(use) * kLaneCount + lane; }

constexpr uint64_t listsOf(Lane lane) {
    return uint64_t{1} << listOf(Use::Read, lane) | uint64_t{1} << listOf(Use::Write, lane);
}

// The lists that an access must be checked against, by its own list.
constexpr auto kRivals = [] {
    std::array<uint64_t, kUseCount* kLaneCount> rivals = {};
    for (size_t ours = 0; ours < rivals.size(); ++ours) {
        for (size_t theirs = 0; theirs < listOf(Use::DirtyBytes, 0); ++theirs) {
            const bool bothScalar = pipeOf(ours % kLaneCount) == Pipe::S && pipeOf(theirs % kLaneCount) == Pipe::S;
            if (!bothScalar && conflict(static_cast<Use>(ours / kLaneCount), static_cast<Use>(theirs / kLaneCount))) {
                rivals[ours] |= uint64_t{1} << theirs;
            }
        }
    }
    return rivals;
}();

// Where the documentation is silent or contradicts itself, a conflict is only a warning.
Severity severityOf(const Stamp& later, const Stamp& earlier) {
    if (earlier.lane == kScalarWriteLane) return Severity::Warning;
    if (earlier.lane != later.lane) return Severity::Error;
    const Pipe pipe = pipeOf(later.lane);
    const bool documented = pipe == Pipe::V || pipe == Pipe::MTE2 || pipe == Pipe::MTE3;
    return documented && later.epoch - earlier.epoch <= kQueueReach ? Severity::Error : Severity::Warning;
}

// Polling for a scalar write races with it on purpose. If the write is never flushed, its dirty bytes still conflict.
bool isPollOf(const Stamp& read, const Stamp& write) {
    if (read.use != Use::Read || !read.handshake || pipeOf(write.lane) != Pipe::S) return false;
    return write.use != Use::DirtyBytes || write.handshake;
}

// SIMT threads take a lock by an exchange, and give it back by a store.
bool isHandOverOfLock(const Stamp& a, const Stamp& b) {
    return a.handshake && b.handshake && pipeOf(a.lane) == Pipe::V && pipeOf(b.lane) == Pipe::V && a.use != b.use;
}

bool hasOneCore(const machine::LaunchRequest& launch) {
    using enum device::KernelType;
    return launch.blocks == 1 && (launch.kernel.type == Vector || launch.kernel.type == Cube);
}

bool isPlainWrite(Use use) { return use == Use::Write || use == Use::DirtyLine; }

}  // namespace

RaceDetector::RaceDetector(Checker& checker, machine::Core& core, const Ordering& ordering, Findings& findings)
    : checker_(checker),
      core_(core),
      ordering_(ordering),
      findings_(findings),
      foreignSpace_(core.kind() == machine::CoreKind::Cube ? Space::UB : Space::L1),
      alone_(hasOneCore(core.launch())) {
    core.state<RaceDetector*>() = this;
}

[[gnu::always_inline]] inline RaceDetector::Track& RaceDetector::ownTrack(Space space) {
    std::unique_ptr<Track>& track = onChip_[indexOf(space)];
    if (!track) track = std::make_unique<Track>();
    return *track;
}

RaceDetector::Track& RaceDetector::visitedTrack(const Region& region) {
    machine::Core& holder = core_.holderOf(region);
    std::unique_ptr<Track>& track = visited_[holder.place().subBlock];
    if (track) return *track;
    track = std::make_unique<Track>();
    if (!core_.has(chip::Feature::PathsInBlock)) return *track;
    Track& home = holder.state<RaceDetector*>()->ownTrack(region.space);
    track->neighbours = home.neighbours;
    track->neighbours.emplace_back(idOf(holder), &home);
    for (const auto& [core, other] : track->neighbours) other->neighbours.emplace_back(idOf(core_), track.get());
    return *track;
}

void RaceDetector::checkNeighbours(const Track& track, const Region& region, Span hull, const Stamp& stamp,
                                   const RemoteClock* known) {
    if (known != nullptr && known->saturated()) return;
    const auto report = [&](const Stamp& theirs, const Overlap& overlap) {
        if (region.space == foreignSpace_ && stamp.use == Use::Write && theirs.use == Use::Write) {
            const std::byte* const bytes = core_.holderOf(region).at(region.space, overlap.span.begin);
            overwrites_.push_back({{stamp, theirs, overlap, Place::of(region)},
                                   bytes,
                                   {bytes, bytes + (overlap.span.end - overlap.span.begin)}});
            return;
        }
        findings_.add(Kind::Race, Severity::Error, stamp.site, theirs.site, std::max(stamp.core, theirs.core), [&] {
            return describeRaceBetweenCores({stamp, theirs, overlap, Place::of(region)});
        });
    };
    for (const auto& [core, other] : track.neighbours) {
        const Epochs* epochs = known != nullptr ? known->find(core) : nullptr;
        uint64_t rivals = other->listed & kRivals[listOf(stamp.use, stamp.lane)];
        for (; rivals != 0; rivals &= rivals - 1) {
            const auto list = static_cast<size_t>(std::countr_zero(rivals));
            const Epoch finished = epochs != nullptr ? (*epochs)[laneOf(pipeOf(list % kLaneCount))] : 0;
            if (other->newest[list] > finished) other->lists[list]->forEachOverlap(region, hull, finished, report);
        }
    }
}

// The cores of a block share a thread, so the other's values were there when this write began.
void RaceDetector::judgeOverwrites() {
    for (const Overwrite& overwrite : overwrites_) {
        const Conflict& conflict = overwrite.conflict;
        const bool equal = std::ranges::equal(overwrite.before, std::span(overwrite.bytes, overwrite.before.size()));
        findings_.add(Kind::Race, equal ? Severity::Warning : Severity::Error, conflict.later.site,
                      conflict.earlier.site, std::max(conflict.later.core, conflict.earlier.core),
                      [&] { return equal ? describeEqualWrites(conflict) : describeRaceBetweenCores(conflict); });
    }
    overwrites_.clear();
}

// No instruction has operands in two allocations.
void RaceDetector::beginWrites(const machine::Instruction& instruction, const Stamp& stamp,
                               const RemoteClock::Pointer& remote) {
    if (alone_) return;
    const Region* written[machine::Instruction::kMaxRegions];
    size_t count = 0;
    for (const Region& region : instruction.regions()) {
        if (region.space == Space::Global && region.run != 0 && useOf(region.access) == Use::Write)
            written[count++] = &region;
    }
    if (count != 0) writer_.begin(globalTrack(written[0]->address).shared->log(), {written, count}, stamp, remote);
}

void RaceDetector::noteUnseenWrite(Span bytes) {
    if (!alone_) globalTrack(bytes.begin).shared->log().addUnseen(bytes);
}

void RaceDetector::noteWriteByThreads(Span bytes, uint64_t digest) {
    if (!alone_) globalTrack(bytes.begin).shared->log().addDigested(bytes, digest);
}

void RaceDetector::noteWriteBack(uint64_t line, uint64_t dirty, const Stamp& stamp,
                                 const RemoteClock::Pointer& remoteAtLoad) {
    if (alone_) return;
    globalTrack(line + std::countr_zero(dirty)).shared->log().addWriteBack(line, dirty, stamp, remoteAtLoad);
}

RaceDetector::Track& RaceDetector::globalTrack(uint64_t address) {
    const auto holds = [&](const Track& track) { return track.shared->allocation().holds(address, address + 1); };
    for (Track* track : recent_) {
        if (track != nullptr && holds(*track)) return *track;
    }
    auto found = global_.upper_bound(address);
    if (found == global_.end() || !holds(found->second)) {
        SharedShadow& shared = checker_.shadowAt(address);
        found = global_.try_emplace(shared.allocation().begin + shared.allocation().size).first;
        found->second.shared = &shared;
    }
    return *(recent_[nextRecent_++ % std::size(recent_)] = &found->second);
}

// The tensor library keeps these bytes from other tensors, so on the chip only a change of its rounding would show.
[[gnu::noinline]] void RaceDetector::reportSpareBytes(const machine::Allocation& allocation, Span hull,
                                                      const Stamp& stamp) {
    const bool reads = stamp.use == Use::Read;
    findings_.add(
        Kind::OutOfBounds, reads ? Severity::Warning : Severity::Error, stamp.site, allocation.site, stamp.core, [&] {
            const Place place = Place::of(allocation);
            Finding finding = {
                .message = fmt::format("{} {} past the end of {} of {} bytes, into what its allocator has added",
                                       stamp.api, reads ? "reads" : "writes", allocation.noun(), allocation.requested),
                .fix = "shorten the last copy at line $0, as DataCopyPad can, or pass a larger tensor",
                .sites = {siteOf(stamp, place.describe(hull))}};
            place.addAllocationSite(finding);
            return finding;
        });
}

[[gnu::always_inline]] inline RaceDetector::Track& RaceDetector::check(const Region& region, Span hull,
                                                                       const Stamp& stamp, const Clock& clock) {
    Track& track = region.space == Space::Global   ? globalTrack(hull.begin)
                   : region.space == foreignSpace_ ? visitedTrack(region)
                                                   : ownTrack(region.space);
    if (region.space == Space::Global && stamp.use != Use::DirtyLine) {
        const machine::Allocation& allocation = track.shared->allocation();
        if (hull.end + allocation.spareBytes > allocation.begin + allocation.size && allocation.spareBytes != 0)
            reportSpareBytes(allocation, hull, stamp);
    }
    if (!track.neighbours.empty()) checkNeighbours(track, region, hull, stamp, clock.remote.get());
    for (uint64_t rivals = track.listed & kRivals[listOf(stamp.use, stamp.lane)]; rivals != 0; rivals &= rivals - 1) {
        const auto index = static_cast<size_t>(std::countr_zero(rivals));
        const Epoch known = clock.finished[index % kLaneCount];
        if (track.newest[index] > known) search(track, index, known, region, hull, stamp);
    }
    return track;
}

void RaceDetector::access(const Region& region, Span hull, const Stamp& stamp, const Clock& clock,
                          const RemoteClock::Pointer& remoteAtLoad) {
    record(check(region, hull, stamp, clock), region, hull, stamp, clock.remote, remoteAtLoad);
}

// All checks come first, because the record of one operand may replace an access that another races with. They run
// backwards: sources follow the destination and are read before it is written.
void RaceDetector::accessAll(std::span<const Region> regions, const Span* hulls, bool onChipOnly, Stamp stamp,
                             const Clock& clock) {
    Track* tracks[machine::Instruction::kMaxRegions];
    for (size_t i = regions.size(); i-- > 0;) {
        const bool counts = regions[i].run != 0 && !(onChipOnly && regions[i].space == Space::Global);
        stamp.use = useOf(regions[i].access);
        tracks[i] = counts ? &check(regions[i], hulls[i], stamp, clock) : nullptr;
    }
    for (size_t i = regions.size(); i-- > 0;) {
        stamp.use = useOf(regions[i].access);
        if (tracks[i] != nullptr) record(*tracks[i], regions[i], hulls[i], stamp, clock.remote, clock.remote);
    }
}

// The first `count` operands of a vector instruction.
[[gnu::noinline]] void RaceDetector::accessFirst(size_t count, const machine::Instruction& instruction, Epoch epoch,
                                                 const Clock& clock) {
    Span hulls[machine::Instruction::kMaxRegions];
    for (size_t i = 0; i < count; ++i) hulls[i] = instruction.region(i).hull();
    accessAll(instruction.regions().first(count), hulls, true,
              {epoch, instruction.site, instruction.api, idOf(core_), laneOf(Pipe::V), Use::Read, false, false}, clock);
}

// In a loop, the pipe has touched the same bytes before, and the few rivals that it does not know to have finished are
// elsewhere.
void RaceDetector::accessRunsInUb(const machine::Instruction& instruction, Epoch epoch, const Clock& clock) {
    size_t count = instruction.regions().size();
    Track* const track = onChip_[indexOf(Space::UB)].get();
    if (track == nullptr || !track->neighbours.empty()) return accessFirst(count, instruction, epoch, clock);
    uint64_t unfinished = 0;
    const bool followsOwnPipe = clock.finished[laneOf(Pipe::V)] + 1 == epoch;
    for (uint64_t listed = track->listed & ~(followsOwnPipe ? listsOf(laneOf(Pipe::V)) : 0); listed != 0;
         listed &= listed - 1) {
        const auto list = static_cast<size_t>(std::countr_zero(listed));
        if (track->newest[list] > clock.finished[list % kLaneCount]) unfinished |= uint64_t{1} << list;
    }
    const auto renew = [&](const Region& region, size_t index) __attribute__((always_inline)) {
        const Span run{region.address, region.address + region.run};
        AccessList* const list = track->lists[index].get();
        Record* const record = list != nullptr ? list->findRun(run) : nullptr;
        if (record == nullptr) return false;
        for (uint64_t rivals = unfinished & kRivals[index]; rivals != 0; rivals &= rivals - 1) {
            const auto rival = static_cast<size_t>(std::countr_zero(rivals));
            if (!track->lists[rival]->plainlyMisses(run, clock.finished[rival % kLaneCount])) return false;
        }
        // The rest of the stamp is the same throughout the list.
        record->stamp.epoch = track->newest[index] = epoch;
        record->stamp.site = instruction.site;
        record->stamp.api = instruction.api;
        list->makeNewest(*record);
        return true;
    };
    // Whatever races with reading the destination's bytes races with writing them.
    const Region& dst = instruction.region(0);
    for (; count > 1; --count) {
        const Region& src = instruction.region(count - 1);
        if (!isSameRun(src, dst) && !renew(src, listOf(Use::Read, laneOf(Pipe::V)))) break;
    }
    if (count > 1 || !renew(dst, listOf(Use::Write, laneOf(Pipe::V)))) accessFirst(count, instruction, epoch, clock);
}

[[gnu::noinline]] void RaceDetector::search(Track& track, size_t list, Epoch known, const Region& region, Span hull,
                                            const Stamp& stamp) {
    const auto onOverlap = [&](const Stamp& earlier, const Overlap& overlap) {
        judge(track, region, stamp, earlier, overlap);
    };
    if (track.lists[list]->forEachOverlap(region, hull, known, onOverlap) > kLongScan) trim(track, list, kLongScan / 4);
}

void RaceDetector::recordForOthers(const Region& region, const Stamp& stamp, const RemoteClock::Pointer& remote) {
    record(globalTrack(region.address), region, region.hull(), stamp, remote, remote);
}

void RaceDetector::record(Track& track, const Region& region, Span hull, const Stamp& stamp,
                          const RemoteClock::Pointer& remote, const RemoteClock::Pointer& remoteAtLoad) {
    const size_t index = listOf(stamp.use, stamp.lane);
    if (!track.lists[index]) [[unlikely]] {
        track.lists[index] = std::make_unique<AccessList>();
        track.listed |= uint64_t{1} << index;
    }
    AccessList& list = *track.lists[index];
    track.newest[index] = stamp.epoch;
    Record* record = list.find(region, hull);
    if (track.shared != nullptr) {
        // An access that knew less of other cores may race with more of them, so it is checked before it is replaced.
        const Record* replaced = record != nullptr ? record : list.newest();
        const bool differs =
            replaced != nullptr && (replaced->remote != remote || replaced->remoteAtLoad != remoteAtLoad);
        if (differs && !replaced->shared) share(track, false);
    }
    if (record != nullptr) {
        list.renew(*record, stamp);
    } else if (pipeOf(stamp.lane) != Pipe::S || (record = list.extendNewest(region, hull, stamp)) == nullptr) {
        if (list.full()) trim(track, index, AccessList::kMaxRecords / 2);
        record = &list.add(region, hull, stamp);
    }
    if (track.shared == nullptr) return;
    record->shared = false;
    record->remote = remote;
    record->remoteAtLoad = remoteAtLoad;
    track.hasUnshared = true;
}

void RaceDetector::trim(Track& track, size_t list, size_t keep) {
    share(track, false);
    const bool onlyForOthers = list >= listOf(Use::DirtyBytes, 0);
    // Every instruction knows at least what the scalar unit knew when it was issued, unless it is still in a queue
    // or on another core.
    const bool mayLag = core_.hasQueuedWork() || !track.neighbours.empty();
    const Lane lane = list % kLaneCount;
    const Epoch knownToAll = mayLag                ? 0
                             : lane == kScalarLane ? ordering_.scalarEpoch()
                                                   : ordering_.scalarClock().finished[lane];
    track.lists[list]->keepNewest(keep, onlyForOthers ? IntervalShadow::kNeverKnown : knownToAll);
}

void RaceDetector::noteOverrun(const Region& region) {
    const std::tuple overrun(core_.site(), region.space, region.owner.begin, region.owner.size);
    if (overruns_.size() < kMostRemembered && std::ranges::count(overruns_, overrun) == 0) overruns_.push_back(overrun);
}

bool RaceDetector::followsFromReported(const Region& region, const Stamp& later, const Stamp& earlier,
                                       const Overlap& overlap) {
    for (const CallSite site : {later.site, earlier.site}) {
        bool overran = false;
        bool isInside = false;
        for (const auto& [at, space, begin, size] : overruns_) {
            if (at != site || space != region.space) continue;
            overran |= overlap.span.begin >= begin + size && overlap.span.begin < begin + size + kBlockAfterTensor;
            isInside |= overlap.span.overlaps({begin, begin + size});
        }
        if (overran && !isInside) return true;
    }
    const Severity severity = severityOf(later, earlier);
    const auto first = std::ranges::find_if(raced_, [&](const Raced& each) {
        return each.earlier == earlier && each.lane == later.lane && each.severity <= severity;
    });
    if (first != raced_.end()) return first->site != later.site;
    if (raced_.size() == kMostRemembered) raced_.erase(raced_.begin());
    raced_.push_back({earlier, later.lane, later.site, severity});
    return false;
}

void RaceDetector::judge(const Track& track, const Region& region, const Stamp& later, const Stamp& earlier,
                         const Overlap& overlap) {
    if (earlier.lane == later.lane) {
        if (earlier.epoch == later.epoch || (earlier.orderedOnPipe && pipeOf(later.lane) == Pipe::M)) return;
    } else if (region.space == Space::L0C && earlier.unitFlag && later.unitFlag &&
               earlier.epoch <= lastUnitFlip_[earlier.lane]) {
        return;
    }
    const std::tuple race(later.lane, later.epoch, earlier.site);
    if (std::exchange(lastRace_, race) == race && pipeOf(later.lane) != Pipe::S) return;
    if (followsFromReported(region, later, earlier, overlap)) return;
    const machine::RaceAdvice advice =
        core_.launch().frontEnd.adviseOnRace(core_, region.owner, pipeOf(earlier.lane), pipeOf(later.lane));
    const std::pair sites(later.site, earlier.site);
    if (advice.blamesBuffer && racesByBuffer_.try_emplace(region.owner.site, sites).first->second != sites) return;
    const bool isRunning = core_.site() == later.site;
    const auto describe = [&] {
        const Place place = track.shared != nullptr ? Place::of(track.shared->allocation()) : Place::of(region);
        Finding finding = describeRaceInCore({later, earlier, overlap, place}, core_.state<isa::MutexUse>().everLocked);
        if (advice.fix != nullptr) finding.fix = advice.fix;
        if (isRunning) finding.sites[0].frames = core_.here().frames;
        return finding;
    };
    // Each order of the two lines lacks its own flag, and so may each caller of the later one.
    const uint64_t variant = isRunning ? callChains_.idOf(later.site) : later.site;
    findings_.add(Kind::Race, severityOf(later, earlier), later.site, earlier.site, later.core, describe, 1, variant);
}

void RaceDetector::share(Track& track, bool last) {
    if (!track.hasUnshared) return;
    track.hasUnshared = false;
    std::vector<const Record*> records;
    for (uint64_t listed = track.listed; listed != 0; listed &= listed - 1)
        track.lists[std::countr_zero(listed)]->takeUnshared(records);
    const auto report = [&](const Record& record, const Stamp& theirs, const Overlap& overlap, bool onlyThroughCache) {
        const Stamp& ours = record.stamp;
        if (isPollOf(ours, theirs) || isPollOf(theirs, ours) || isHandOverOfLock(ours, theirs)) return;
        const bool cached = onlyThroughCache || std::max(ours.use, theirs.use) >= Use::DirtyBytes;
        const Kind kind = cached ? Kind::StaleCache : Kind::Race;
        const Conflict conflict{ours, theirs, overlap, Place::of(track.shared->allocation())};
        if (isPlainWrite(ours.use) && isPlainWrite(theirs.use)) return track.shared->noteOverwrite(kind, conflict);
        findings_.add(kind, Severity::Error, ours.site, theirs.site, std::max(ours.core, theirs.core),
                      [&] { return cached ? describeStaleCache(conflict) : describeRaceBetweenCores(conflict); });
    };
    track.shared->add(idOf(core_), records, last, ordering_.scalarBatch(), report);
}

void RaceDetector::share(bool last) {
    for (auto& [end, track] : global_) share(track, last);
    if (!last || published_) return;
    for (auto& [end, track] : global_) track.shared->retire(idOf(core_));
}

}  // namespace belay::check
