#include "check/threads/thread_checker.h"

#include "check/checker.h"
#include "check/core_checker.h"

namespace belay::check {
namespace {

constexpr size_t kFirstMostRuns = size_t{1} << 16;
// Beyond it two accesses are more likely scattered than strided.
constexpr int64_t kLongestStride = int64_t{1} << 22;

const char* verbOf(const ThreadRun& run) {
    return run.kind >= ThreadEvent::Kind::Atomic ? "atomically updates" : run.writes() ? "writes" : "reads";
}

}  // namespace

void ThreadChecker::enter() {
    blockSize_ = {0, 0, 0};
    mostRuns_ = kFirstMostRuns;
    hasFenced_ = false;
    // A pipe's own work may have left other bytes undefined since the last block of threads.
    for (Source& source : sources_) source.global.defined = {};
}

ThreadChecker::Source& ThreadChecker::sourceAt(CallSite site) {
    const auto known = std::ranges::find(sources_, site, &Source::site);
    return known != sources_.end() ? *known : sources_.emplace_back(Source{site, 0, {}});
}

void ThreadChecker::aim(Source& source, const ThreadEvent& event) {
    undefined_.markWrites();
    source.global = {parts_.races.allocationAt(event.address),
                     &parts_.races.writtenAround(runAt(Space::Global, event.address, event.bytes))};
    source.run = runs_.size();
}

[[gnu::always_inline]] inline uint64_t ThreadChecker::digestOf(const ThreadEvent& event) {
    constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
    const bool isKnown = !event.isRecord && event.bytes <= sizeof(event.value);
    const uint64_t value = isKnown ? event.value : ++unknownValues_ ^ uint64_t { parts_.core.index() } << 40;
    const uint64_t mixed = (value + event.address * kOdd) * kOdd;
    return mixed ^ mixed >> 32;
}

void ThreadChecker::begin(Source& source, const ThreadEvent& event) {
    if (runs_.size() >= mostRuns_) {
        judge();
        showAll();
        dropRepeatedRuns(runs_);
        closed_ = runs_.size();
        mostRuns_ = std::max(mostRuns_, 2 * runs_.size());
        for (Source& each : sources_) each.run = 0;
    }
    source.run = runs_.size();
    runs_.push_back({event.address, event.site, digestOf(event), 0, 1, event.bytes, event.changes ? 1U : 0U,
                     order_.now(), event.thread, 0, event.kind, event.space});
}

[[gnu::always_inline]] inline void ThreadChecker::access(const ThreadEvent& event) {
    Source*& recent = recentSources_[(event.site * 0x9E3779B97F4A7C15) >> 58];
    if (recent == nullptr || recent->site != event.site) [[unlikely]]
        recent = &sourceAt(event.site);
    Source& source = *recent;
    bool isFresh = false;
    if (event.space == Space::UB) {
        undefined_.followInUb(event);
    } else {
        isFresh = !source.global.allocation.holds(event.address, event.address + event.bytes);
        if (isFresh) [[unlikely]]
            aim(source, event);
        undefined_.followInGlobal(event, source.global);
    }
    if (isFresh || source.run < closed_ || source.run >= runs_.size()) return begin(source, event);
    ThreadRun& run = runs_[source.run];
    if (run.site != event.site || run.time != order_.now() || run.kind != event.kind || run.bytes != event.bytes)
        return begin(source, event);
    if (run.count == 1) {
        const auto stride = static_cast<int64_t>(event.address - run.address);
        const uint32_t step = event.thread - run.thread;
        if (step > 1 || std::abs(stride) > kLongestStride) return begin(source, event);
        run.stride = static_cast<int32_t>(stride);
        run.threadStep = static_cast<uint8_t>(step);
    } else if (event.address != run.addressOf(run.count) || event.thread != run.threadOf(run.count) ||
               run.count == INT32_MAX) {
        return begin(source, event);
    }
    ++run.count;
    if (!run.writes()) return;
    if (event.changes) run.changing = run.count;
    // Writing one value again and again is the same as writing it once.
    if (run.stride != 0 || event.changes) run.digest += digestOf(event);
}

void ThreadChecker::follow(std::span<const ThreadEvent> events) {
    blockSize_ = device::threadBlock->size;
    for (const ThreadEvent& event : events) {
        if (!event.isAccess()) {
            order(event);
        } else if (event.kind != ThreadEvent::Kind::Poll) {
            access(event);
        }
    }
}

void ThreadChecker::order(const ThreadEvent& event) {
    using enum ThreadEvent::Kind;
    const uint32_t warp = event.thread / kWarpSize;
    switch (event.kind) {
        case InStep:
            return order_.step(warp, static_cast<uint32_t>(event.value));
        case BlockFence:
            order_.fence(warp);
            return;
        case Fence:
            warps_.resize(kMostWarps);
            warps_[warp].fenced = order_.fence(warp);
            return;
        case Release:
            order_.release(warp, event.address);
            if (event.space == Space::Global) release(warp, event.address);
            return;
        case Acquire:
            order_.acquire(warp, event.address);
            if (event.space == Space::Global) acquire(warp, event.address);
            return;
        case Barrier:
            return endPhase();
        case Stuck:
            judge();
            return undefined_.report(blockSize_);
        default:
            return;
    }
}

void ThreadChecker::sortByWarp() {
    warps_.resize(kMostWarps);
    for (const ThreadRun& run : std::span(runs_).subspan(std::exchange(closed_, runs_.size()))) {
        for (uint32_t first = 0, length = 0; first < run.count; first += length) {
            const uint32_t thread = run.threadOf(first);
            length = std::min(run.count - first, run.threadStep != 0 ? kWarpSize - thread % kWarpSize : run.count);
            Warp& warp = warps_[thread / kWarpSize];
            warp.unshown.emplace_back(run.part(first, length), warp.known);
        }
    }
}

// Other cores learn only of what the warp's fence covers, whichever threads happen to have run.
void ThreadChecker::release(uint32_t warp, uint64_t address) {
    if (!hasFenced_ && (warps_.empty() || !warps_[warp].fenced)) return;
    sortByWarp();
    undefined_.markWrites();
    epoch_ = 0;
    const WarpClock covered = warps_[warp].fenced.value_or(WarpClock{});
    for (uint32_t other = 0; other < kMostWarps; ++other) {
        auto& unshown = warps_[other].unshown;
        for (; !unshown.empty() && unshown.front().first.time < covered[other]; unshown.pop_front())
            show(unshown.front().first, unshown.front().second);
    }
    // And of the signal itself.
    if (auto& own = warps_[warp].unshown; !own.empty() && own.back().first.signals()) {
        show(own.back().first, own.back().second);
        own.pop_back();
    }
    parts_.checker.release(address / machine::kCacheLineBytes,
                           RemoteClock::join(parts_.owner.publishFrom(Pipe::V), warps_[warp].known));
}

void ThreadChecker::acquire(uint32_t warp, uint64_t address) {
    const RemoteClock::Pointer signal = parts_.checker.acquire(address / machine::kCacheLineBytes);
    if (!signal) return;
    sortByWarp();
    warps_[warp].known = RemoteClock::join(warps_[warp].known, signal);
}

void ThreadChecker::showAll() {
    epoch_ = 0;
    if (!warps_.empty()) sortByWarp();
    for (Warp& warp : warps_) {
        for (const auto& [run, known] : warp.unshown) show(run, known);
        warp.unshown.clear();
    }
    for (const ThreadRun& run : std::span(runs_).subspan(std::exchange(closed_, runs_.size()))) show(run, nullptr);
}

void ThreadChecker::show(const ThreadRun& run, const RemoteClock::Pointer& known) {
    using enum ThreadEvent::Kind;
    const bool isGlobal = run.space == Space::Global;
    // A SIMT kernel has no other pipes.
    if (!isGlobal && parts_.core.launch().threads.x != 0) return;
    const auto stride = static_cast<uint32_t>(run.stride);
    // A stamp can tell the thread from the address only at such a stride.
    const bool tellsThreads = run.threadStep == 0 || stride == 0 || (run.stride > 0 && std::has_single_bit(stride));
    if (run.count > 1 && stride != 0 && stride != run.bytes && (run.count == 2 || (isGlobal && !tellsThreads))) {
        for (uint32_t index = 0; index < run.count; ++index) show(run.part(index, 1), known);
        return;
    }
    if (epoch_ == 0) {
        Clock& clock = parts_.ordering.start(Pipe::V, false);
        epoch_ = parts_.ordering.nextEpoch(Pipe::V);
        clock.finished[laneOf(Pipe::V)] = epoch_ - 1;
        clock_ = clock;
        clock_.finished[laneOf(Pipe::V)] = epoch_;
    }
    const Use use = run.kind == Read ? Use::Read : run.kind >= Atomic ? Use::Atomic : Use::Write;
    const uint8_t shift = run.threadStep == 0 || stride == 0 || run.count == 1 || !tellsThreads
                              ? Stamp::kOneThread
                              : static_cast<uint8_t>(std::countr_zero(stride));
    const Stamp stamp = {epoch_,
                         run.site,
                         machine::kThreadCode,
                         idOf(parts_.core),
                         laneOf(Pipe::V),
                         use,
                         false,
                         false,
                         run.kind == Signal || run.kind == Swap,
                         shift,
                         static_cast<uint16_t>((run.thread - (run.address >> shift)) % device::kMostThreads)};
    Region region = runAt(run.space, run.address, run.bytes);
    if (stride != 0) region.times(run.count, run.stride);
    const Span hull = run.hull();
    if (!isGlobal) return parts_.races.access(region, hull, stamp, clock_, clock_.remote);

    parts_.cache.directAccess(region, hull, stamp);
    if (use == Use::Write) parts_.races.noteWriteByThreads(hull, run.digest);
    if (!known) return parts_.races.access(region, hull, stamp, clock_, clock_.remote);
    const Clock own = {clock_.finished, RemoteClock::join(clock_.remote, known)};
    parts_.races.access(region, hull, stamp, own, own.remote);
}

void ThreadChecker::report(const ThreadRace& race) {
    const ThreadRun& earlier = *race.earlier.run;
    const ThreadRun& later = *race.later.run;
    const auto describe = [&] {
        const Place place =
            later.space == Space::UB ? Place{Space::UB, 0, 0} : Place::of(parts_.races.allocationAt(later.address));
        // Which ran first is chance, so the reader leads.
        const bool swaps = later.writes() && !earlier.writes();
        const ThreadAccess sides[] = {swaps ? race.earlier : race.later, swaps ? race.later : race.earlier};
        Finding finding;
        std::string threads[2];
        for (size_t i = 0; i < 2; ++i) {
            const uint64_t address = sides[i].run->addressOf(sides[i].index);
            threads[i] = machine::threadName(sides[i].thread(), blockSize_);
            finding.sites.push_back({{sides[i].run->site},
                                     machine::kThreadCode,
                                     parts_.core.name(),
                                     "V",
                                     fmt::format("{} {} {}", threads[i], verbOf(*sides[i].run),
                                                 place.describe({address, address + sides[i].run->bytes}))});
        }
        place.addAllocationSite(finding);
        finding.message = race.isHarmless
                              ? fmt::format(
                                    "{} writes the same value as {} to {}, and nothing orders them; other values "
                                    "would race",
                                    threads[0], threads[1], nameOf(later.space))
                              : fmt::format("{} {} {} bytes of {} that {} {}, and nothing orders the two threads",
                                            threads[0], verbOf(*sides[0].run), std::min(earlier.bytes, later.bytes),
                                            nameOf(later.space), threads[1], verbOf(*sides[1].run));
        finding.fix = earlier.site == later.site
                          ? "let one thread write it, give each thread its own bytes, or use an atomic at line $0"
                          : "put asc_syncthreads() between lines $1 and $0, or use an atomic if both update one value";
        return finding;
    };
    parts_.findings.add(Kind::Race, race.isHarmless ? Severity::Warning : Severity::Error, later.site, earlier.site,
                        idOf(parts_.core), describe);
    if (race.isHarmless) return;
    undefined_.excuse(earlier.site);
    undefined_.excuse(later.site);
}

void ThreadChecker::judge() {
    findRaces(runs_, order_, [&](const ThreadRace& race) { report(race); });
}

void ThreadChecker::endPhase() {
    judge();
    undefined_.markWrites();
    undefined_.report(blockSize_);
    showAll();
    for (Warp& warp : warps_) {
        if (warp.known) parts_.owner.receiveOn(Pipe::V, std::exchange(warp.known, nullptr));
        hasFenced_ |= std::exchange(warp.fenced, std::nullopt).has_value();
    }
    runs_.clear();
    closed_ = 0;
    order_.clear();
}

void ThreadChecker::leave() { endPhase(); }

}  // namespace belay::check
