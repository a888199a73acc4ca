#include "check/core_checker.h"

#include <cstring>
#include <utility>

#include "check/checker.h"
#include "check/operand_rules.h"
#include "check/overlap_rules.h"
#include "check/shared_scalars.h"
#include "check/threads/thread_checker.h"
#include "check/vector_functions.h"
#include "isa/sync/mutex.h"
#include "machine/instruction.h"
#include "machine/scheduler.h"

namespace belay::check {
namespace {

using machine::Access;
using machine::Flag;
using machine::Instruction;
using machine::Role;

uint64_t valueOf(const machine::Core& core, const Region& region) {
    uint64_t value = 0;
    std::memcpy(&value, core.at(region), std::min<uint64_t>(region.run, sizeof(value)));
    return value;
}

std::string nameOf(Flag flag) {
    return fmt::format("{}_{} flag {}", machine::nameOf(flag.source), machine::nameOf(flag.destination), flag.id);
}

}  // namespace

CoreChecker::CoreChecker(Checker& checker, machine::Core& core)
    : checker_(checker),
      core_(core),
      id_(idOf(core)),
      ordering_(id_),
      races_(checker, core, ordering_, findings_),
      unflushed_(checker.unflushed()),
      cache_(core.kind() == machine::CoreKind::Cube ? core.arch().cubeCacheBytes : core.arch().vectorCacheBytes,
             ordering_, races_, unflushed_, findings_),
      undefined_(core, races_, findings_),

      scratch_(core, findings_) {}

CoreChecker::~CoreChecker() {
    try {
        checker_.collect(findings_);
    } catch (const std::bad_alloc&) {
        std::fputs("belay: the host is out of memory, so a core's findings may be missing\n", stderr);
    }
}

void CoreChecker::paused() {
    races_.abandonWrite();
    unflushed_.clear();
}

// Before anything that may order a vector function's loads with another pipe.
[[gnu::always_inline]] inline void CoreChecker::settleLoads() {
    if (functions_) functions_->settle();
}

[[gnu::always_inline]] inline void CoreChecker::checkBounds(const Region& region, Span hull) {
    // No library call keeps anything in the buffers next to the cube, so nothing lies behind their last tensors.
    const bool feedsCube = region.space >= Space::L0A && region.space <= Space::Fixpipe;
    uint64_t& last = lastTensorAt_[indexOf(region.space)];
    if (feedsCube) last = std::max<uint64_t>(last, region.owner.begin);
    if (overrunsOwner(region.owner, hull)) [[unlikely]] {
        const bool isHarmless = feedsCube && region.owner.begin == last && hull.begin >= last;
        reportOverrun(core_, region, hull, isHarmless ? Severity::Warning : Severity::Error, findings_);
        races_.noteOverrun(region);
    }
    if (overdrawn_) checkOverdrafts(core_, region, hull, findings_);
}

void CoreChecker::queued(const Instruction& instruction) {
    catchUp();
    settleLoads();
    ordering_.queue(instruction.pipe);
    for (const Region& region : instruction.regions()) checkLease(core_, region, findings_);
}

// All of its bytes are defined, and nothing is wrong that shows in the instruction alone.
[[gnu::always_inline]] inline bool CoreChecker::isOrdinary(const Instruction& instruction) const {
    const auto isSound = [&](const Region& region) {
        return !overrunsOwner(region.owner, {region.address, region.address + region.run}) &&
               !wasFreed(core_, region.owner) && scratch_.isBelow(region.address + region.run);
    };
    const auto isDefined = [&](const Region& region) {
        return undefined_.isPlainlyDefined(Space::UB, {region.address, region.address + region.run});
    };
    const Region& dst = instruction.region(0);
    for (const Region& src : instruction.regions().subspan(1)) {
        if (!isSound(src)) return false;
        const bool overlaps = src.address < dst.address + dst.run && dst.address < src.address + src.run;
        if (!isSameRun(src, dst) && (overlaps || !isDefined(src))) return false;
    }
    return isSound(dst) && isDefined(dst);
}

[[gnu::always_inline]] inline Clock& CoreChecker::startWork(const Instruction& instruction, Pipe pipe, bool wasQueued) {
    Clock& clock = ordering_.start(pipe, wasQueued);
    if (instruction.afterBarrier || (pipe == Pipe::V && core_.arch().vectorPipeInOrder)) {
        clock.finished[laneOf(pipe)] = ordering_.startedOn(laneOf(pipe));
    }
    return clock;
}

// Most of what a kernel issues is ordinary vector work, which leaves only its order to be checked.
void CoreChecker::observe(const Instruction& instruction, bool wasQueued) {
    if (!instruction.inRunsOfUb) return observeInFull(instruction, wasQueued);
    observeRuns(instruction);
}

[[gnu::noinline]] void CoreChecker::observeRuns(const Instruction& instruction) {
    if (lagging_ || overdrawn_ || !isOrdinary(instruction)) return observeInFull(instruction, false);
    const Clock& clock = startWork(instruction, Pipe::V, false);
    races_.accessRunsInUb(instruction, ordering_.nextEpoch(Pipe::V), clock);
}

[[gnu::noinline]] void CoreChecker::observeInFull(const Instruction& instruction, bool wasQueued) {
    catchUp();
    const Pipe pipe = instruction.pipe;
    const isa::Transfer* const transfer = functions_ ? isa::transferOf(instruction) : nullptr;
    if (transfer == nullptr) settleLoads();
    switch (instruction.operation->role) {
        case Role::Work:

            scratch_.follow(instruction);
            if (transfer == nullptr)
                return pipe == Pipe::S ? observeScalar(instruction) : observeWork(instruction, wasQueued);
            if (const std::optional<Region> stored = functions_->transfer(instruction, *transfer))
                checkBounds(*stored, stored->hull());
            return;
        case Role::Raise:
        case Role::Await:
            return observeFlag(instruction, wasQueued);
        case Role::Barrier:
            if (pipe == Pipe::All) return ordering_.barrierOnAll();
            ordering_.start(pipe, wasQueued);
            return ordering_.barrier(pipe);
        case Role::Lock:
        case Role::BetweenCores:
            ordering_.start(pipe, wasQueued);
            passingLock_ = instruction.operation->role == Role::Lock;
            if (!passingLock_) crossingFromQueue_ = wasQueued;
            return;
    }
}

[[gnu::noinline]] void CoreChecker::observeWork(const Instruction& instruction, bool wasQueued) {
    const Pipe pipe = instruction.pipe;
    Clock& clock = startWork(instruction, pipe, wasQueued);
    Stamp stamp{ordering_.nextEpoch(pipe),
                instruction.site,
                instruction.api,
                id_,
                laneOf(pipe),
                Use::Read,
                instruction.handover != machine::Handover::None,
                instruction.orderedOnPipe};
    if (stamp.unitFlag) {
        clock.join(unitClocks_[pipe != Pipe::M]);
        if (instruction.handover == machine::Handover::Flip) {
            unitClocks_[pipe == Pipe::M] = clock;
            races_.noteUnitFlip(stamp.lane, stamp.epoch);
        }
    }
    Span hulls[Instruction::kMaxRegions];
    bool writesGlobal = false;
    for (size_t i = instruction.regions().size(); i-- > 0;) {
        const Region& region = instruction.region(i);
        const Span bytes = hulls[i] = region.hull();
        if (region.run == 0) continue;
        if (region.space == Space::Global) {
            stamp.use = useOf(region.access);
            if (instruction.signals) continue;
            cache_.directAccess(region, bytes, stamp);
            writesGlobal |= stamp.use == Use::Write;
        } else {
            checkBounds(region, bytes);
            if (!wasQueued) checkLease(core_, region, findings_);
        }
    }
    races_.accessAll(instruction.regions(), hulls, instruction.signals, stamp, clock);
    if (pipe == Pipe::V) checkInPlace(core_, instruction, hulls, findings_);
    if (instruction.operation->writesOnce) checkWritesOnce(core_, instruction, findings_);
    undefined_.follow(instruction, hulls);
    if (writesGlobal) races_.beginWrites(instruction, stamp, clock.remote);
}

void CoreChecker::enterVectorFunction() {
    catchUp();
    if (!functions_) functions_ = std::make_unique<VectorFunctions>(core_, ordering_, races_, undefined_, findings_);
    functions_->enter();
}

void CoreChecker::step(const machine::RegisterStep& step) { functions_->step(step); }
bool CoreChecker::canRepeat(uint32_t trace) { return functions_->canRepeat(trace); }
void CoreChecker::leaveVectorFunction(machine::FunctionRun run) { functions_->leave(run); }

void CoreChecker::enterThreads() {
    catchUp();
    settleLoads();
    if (!threads_) {
        threads_ = std::make_unique<ThreadChecker>(
            ThreadChecker::Parts{checker_, *this, core_, ordering_, races_, cache_, findings_}, undefined_);
    }
    threads_->enter();
}

void CoreChecker::followThreads(std::span<const machine::ThreadEvent> events) { threads_->follow(events); }
void CoreChecker::leaveThreads() { threads_->leave(); }

void CoreChecker::observeScalar(const Instruction& instruction) {
    if (instruction.operation->caching == machine::Caching::Flush) {
        const auto& flush = instruction.parameters<machine::CacheFlush>();
        if (flush.space != Space::Global) return;
        if (flush.discards) cache_.discard(instruction.site);
        for (const uint64_t line : cache_.flush(flush)) release(line);
        return flush.entire ? unflushed_.clear() : unflushed_.remove(flush.line);
    }
    const Stamp stamp{
        ordering_.scalarEpoch(), instruction.site, instruction.api, id_, kScalarLane, Use::Read, false, false};
    const bool isStore = instruction.operation->caching == machine::Caching::Store && !instruction.signals;
    Span hulls[Instruction::kMaxRegions];
    Span* hull = hulls;
    for (const Region& region : instruction.regions()) {
        const Span bytes = *hull++ = region.hull();
        if (region.run == 0) continue;
        bool addedLine = false;
        if (region.space != Space::Global) {
            checkBounds(region, bytes);
            checkLease(core_, region, findings_);
        } else if (instruction.signals) {
            observeSignal(region, stamp);
            continue;
        } else if (region.access != Access::Read && !races_.isAlone()) {
            addedLine = unflushed_.add(region.address);
        }
        if (region.access == Access::Reference) {
            reference_ = {region, stamp, valueOf(core_, region), addedLine};
            lagging_ = true;
        } else {
            accessByScalar(region, stamp, useOf(region.access));
            if (region.space == Space::Global && region.access != Access::Read && !isStore)
                races_.noteUnseenWrite(bytes);
        }
    }
    // A poll may well come before the first write.
    if (!signalRead_ || instruction.signals) undefined_.follow(instruction, hulls);
    if (isStore) races_.beginWrites(instruction, stamp, ordering_.scalarClock().remote);
}

void CoreChecker::accessByScalar(const Region& region, Stamp stamp, Use use) {
    stamp.epoch = ordering_.scalarEpoch();
    stamp.use = use;
    stamp.lane = use == Use::Read ? kScalarLane : kScalarWriteLane;
    const Clock& clock = ordering_.scalarClock();
    const Span hull = region.hull();
    if (region.space != Space::Global) return races_.access(region, hull, stamp, clock, clock.remote);
    const RemoteClock::Pointer atLoad = cache_.scalarAccess(hull, stamp);
    races_.access(region, hull, stamp, clock, atLoad);
    if (stamp.handshake) acquireAfterRead(region.address);
}

void CoreChecker::release(uint64_t address) {
    ordering_.start(Pipe::S, false);
    checker_.release(address / machine::kCacheLineBytes, publishFrom(Pipe::S));
}

// Another thread may write between now and the read itself, so what the read saw is picked up afterwards.
void CoreChecker::acquireAfterRead(uint64_t address) {
    signalRead_ = address;
    lagging_ = true;
}

// A write hands on what its core knows, and a read picks up what was handed on. Among themselves they do not race.
void CoreChecker::observeSignal(const Region& region, Stamp stamp) {
    if (region.access != Access::Read) {
        stamp.epoch = ordering_.scalarEpoch();
        stamp.use = Use::Atomic;
        cache_.directAccess(region, region.hull(), stamp);
        races_.access(region, region.hull(), stamp, ordering_.scalarClock(), ordering_.scalarClock().remote);
        release(region.address);
    }
    if (region.access != Access::Write) acquireAfterRead(region.address);
}

void CoreChecker::finishScalarAccess() {
    if (reference_) {
        const bool changed = valueOf(core_, reference_->region) != reference_->before;
        accessByScalar(reference_->region, reference_->stamp, changed ? Use::Write : Use::Read);
        if (changed && reference_->region.space == Space::Global) races_.noteUnseenWrite(reference_->region.hull());
        if (!changed && reference_->addedLine) unflushed_.remove(reference_->region.address);
    }
    if (signalRead_) {
        unflushed_.awaitOthers(*signalRead_);
        receiveOn(Pipe::S, checker_.acquire(*signalRead_ / machine::kCacheLineBytes));
    }
    signalRead_.reset();
    reference_.reset();
    lagging_ = false;
}

void CoreChecker::observeFlag(const Instruction& instruction, bool wasQueued) {
    const Flag flag = instruction.parameters<Flag>();
    ordering_.start(instruction.pipe, wasQueued);
    if (instruction.operation->role == Role::Await) return ordering_.waitFlag(flag);
    const size_t number = ordering_.setFlag(flag);

    const Stamp stamp{0, instruction.site, instruction.api, id_, laneOf(flag.source), Use::Read, false, false};
    if (number >= lastSets_.size()) lastSets_.resize(number + 1, {flag, stamp});
    const auto last = lastSets_.begin() + static_cast<ptrdiff_t>(number);
    if (core_.counterOf(flag) > 0) {
        findings_.add(Kind::FlagMisuse, Severity::Error, stamp.site, last->second.site, id_, [&] {
            return Finding{
                .message = fmt::format("{} sets {} while it is still set; the chip may hang", stamp.api, nameOf(flag)),
                .fix = "wait for the flag between lines $1 and $0, or use another event ID",
                .sites = {core_.here(), siteOf(last->second, "set here before")}};
        });
    }
    *last = {flag, stamp};
}

void CoreChecker::startUnlessQueued(Pipe pipe) {
    catchUp();
    if (!std::exchange(crossingFromQueue_, false)) ordering_.start(pipe, false);
}

RemoteClock::Pointer CoreChecker::publishFrom(Pipe pipe) {
    races_.share(false);
    races_.notePublished();
    return ordering_.publish(pipe);
}

void CoreChecker::receiveOn(Pipe pipe, const RemoteClock::Pointer& remote) {
    ordering_.receive(pipe, remote);
    if (!remote || !remote->saturated()) return;
    findings_.add(Kind::Unsupported, Severity::Warning, 0, 0, id_, [&] {
        return Finding{
            .message = fmt::format("this core is ordered after more than {} others, so its races with other cores "
                                   "go unchecked from here on",
                                   RemoteClock::kMaxCores),
            .sites = {core_.here()}};
    });
}

void CoreChecker::publish(Pipe pipe, machine::Note& note) {
    if (std::exchange(passingLock_, false)) {
        note = std::make_shared<Clock>();
        return ordering_.unlock(pipe, *static_cast<Clock*>(note.get()));
    }
    startUnlessQueued(pipe);
    const RemoteClock::Pointer joined =
        RemoteClock::join(std::static_pointer_cast<const RemoteClock>(note), publishFrom(pipe));
    note = std::const_pointer_cast<RemoteClock>(joined);
}

void CoreChecker::receive(Pipe pipe, const machine::Note& note) {
    if (std::exchange(passingLock_, false)) return ordering_.lock(pipe, *static_cast<const Clock*>(note.get()));
    startUnlessQueued(pipe);
    receiveOn(pipe, std::static_pointer_cast<const RemoteClock>(note));
}

// It may be a signal, which passes on what its core knows.
void CoreChecker::sharedWithBlock(const machine::SharedAccess& access) {
    catchUp();
    auto& shared = core_.block().state.get<SharedScalars>();
    const Stamp stamp{ordering_.scalarEpoch(),
                      core_.site(),
                      core_.api(),
                      id_,
                      kScalarLane,
                      access.writes ? Use::Write : Use::Read,
                      false,
                      false,
                      access.isVolatile};
    shared.access(core_, access, stamp, ordering_.scalarClock().remote.get(), findings_);
    if (!access.isVolatile) return;
    RemoteClock::Pointer& signal = shared.signalAt(access.bytes.begin);
    if (!access.writes) return receiveOn(Pipe::S, signal);
    ordering_.start(Pipe::S, false);
    signal = RemoteClock::join(signal, publishFrom(Pipe::S));
}

void CoreChecker::advised(const char* remedy) { checker_.advise(core_.site(), remedy); }

void CoreChecker::noticed(Finding finding) {
    overdrawn_ |= finding.kind == Kind::Capacity;
    const CallSite other = finding.sites.size() > 1 && !finding.sites[1].isContext ? finding.sites[1].frames.at(0) : 0;
    findings_.add(finding.kind, finding.severity, core_.site(), other, id_, [&] {
        finding.sites[0] = core_.here();
        return std::move(finding);
    });
}

void CoreChecker::reportHeldMutexes() {
    const auto& holders = core_.state<isa::MutexUse>().holders;
    for (const auto& holder : holders) {
        if (holder.api == nullptr) continue;
        findings_.add(Kind::FlagMisuse, Severity::Warning, holder.site, 0, id_, [&] {
            return Finding{
                .message = fmt::format("{} leaves mutex {} locked when the kernel ends", holder.api, &holder - holders),
                .fix =
                    fmt::format("end the work after line $0 with Mutex::Unlock<PIPE_{}>", machine::nameOf(holder.pipe)),
                .sites = {{{holder.site}, holder.api, core_.name(), machine::nameOf(holder.pipe), "locked here"}}};
        });
    }
}

void CoreChecker::finish() {
    catchUp();
    const device::CompiledKernel* compiled = core_.scheduler().request().kernel.compiled;
    if (compiled != nullptr && compiled->discardsCache != 0) cache_.discard(0);
    cache_.flushAtEnd();
    races_.share(true);
    if (core_.has(chip::Feature::Mutexes)) reportHeldMutexes();
    for (const auto& set : lastSets_) {
        if (core_.counterOf(set.first) == 0) continue;
        findings_.add(Kind::FlagMisuse, Severity::Warning, set.second.site, 0, id_, [&] {
            return Finding{
                .message = fmt::format("{} leaves {} set when the kernel ends, and the next kernel will find it so",
                                       set.second.api, nameOf(set.first)),
                .fix = "wait for the flag of line $0 before the kernel returns",
                .sites = {siteOf(set.second, "set here")}};
        });
    }
}

}  // namespace belay::check
