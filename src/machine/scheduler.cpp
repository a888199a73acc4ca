#include "machine/scheduler.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <thread>

#include "machine/alarm.h"
#include "machine/fiber.h"
#include "machine/memory_at_hand.h"
#include "numeric/arithmetic.h"
#include "numeric/thread_pool.h"

namespace belay::machine {
namespace {

using Clock = std::chrono::steady_clock;
using device::KernelType;

// How long a thread that has its share of waiting blocks leaves the rest for threads that are still waking up.
constexpr auto kFairShareGrace = std::chrono::microseconds(300);
// A barrier between threads is usually over sooner than a sleep and a wake-up.
constexpr auto kSpinBeforeSleep = std::chrono::microseconds(30);
// Turns of nothing but polls of unchanged values, after which the polling cores count as waiting.
constexpr uint32_t kHopelessTurns = 1U << 19;
// Turns that blocks before a faulted one may still take, in case they are polling for it.
constexpr uint32_t kTurnsAfterFault = 1U << 12;

// In seconds. The clock overflows at nine times this.
constexpr double kLongestTimeout = 1e9;

uint64_t orderOf(const Core& core) {
    return uint64_t{core.place().block} * 4 + (core.kind() == CoreKind::Cube ? 0 : 1 + core.place().subBlock);
}

void runKernel(Core& core) {
    const device::KernelBody& body = core.launch().body;
    body.run[static_cast<int>(core.kind())](body.arguments);
    core.drain(Pipe::All);
    if (core.isObserved()) core.launch().frontEnd.checkEnd(core);
    core.tell([](CoreObserver& observer) { observer.finish(); });
}

// The cores of a block share a thread, so what passes between them needs no lock.
struct Block {
    uint32_t index;
    std::optional<Neighbourhood> shared;
    std::optional<Core> cores[3];
    std::optional<Fiber> fibers[3];

    template <typename Visit>
    void forEachLive(Visit&& visit) {
        for (std::optional<Fiber>& fiber : fibers) {
            if (fiber && fiber->state() != Fiber::State::Ended) visit(*fiber);
        }
    }
};

}  // namespace

uint32_t coresPerBlock(KernelType type, CoreKind kind) {
    if (kind == CoreKind::Cube) return type == KernelType::Vector ? 0 : 1;
    return type == KernelType::Cube ? 0 : type == KernelType::Mixed1To2 ? 2 : 1;
}

void foldCores(std::vector<Site>& sites, const std::function<bool(const Site&, const Site&)>& atSamePlace) {
    std::vector<Site> folded;
    std::vector<uint32_t> others;
    for (Site& site : sites) {
        const auto same = std::ranges::find_if(
            folded, [&](const Site& listed) { return listed.note == site.note && atSamePlace(listed, site); });
        if (same != folded.end()) {
            ++others[same - folded.begin()];
        } else {
            folded.push_back(std::move(site));
            others.push_back(0);
        }
    }
    for (size_t i = 0; i < others.size(); ++i) {
        if (others[i] == 1) folded[i].note += ", as does 1 more core";
        if (others[i] > 1) folded[i].note += fmt::format(", as do {} more cores", others[i]);
    }
    sites = std::move(folded);
}

// Starts a block only when those that it has cannot move, so independent blocks run one after another in warm memory.
class Scheduler::Worker {
public:
    explicit Worker(Scheduler& scheduler) : scheduler_(scheduler), alarm_(scheduler.request_) {}
    // Cores are left only when an exception ends the worker. They must not be unwound.
    ~Worker() {
        for (const std::unique_ptr<Block>& block : blocks_) {
            if (block) block->forEachLive([](Fiber& fiber) { fiber.cancel(); });
        }
    }

    void run() {
        catchKernelCrashes();
        if (scheduler_.deadline_ && !alarm_.setDeadline(*scheduler_.deadline_)) return refuseWithoutTimer();
        const std::stop_callback onStop(scheduler_.stop_, [this] { alarm_.expireNow(); });
        bool changedSinceSignal = false;
        while (!blocks_.empty() || startBlock()) {
            const uint64_t epoch = scheduler_.epoch_;
            const Round round = runRound();
            changedSinceSignal |= round.worked;
            if (round.worked || epoch != spinEpoch_) spinTurns_ = 0;
            spinEpoch_ = epoch;
            spinTurns_ += round.spun;
            if (blocks_.empty() || (round.worked && !round.yielded)) continue;
            if (holdsBack() || startBlock() || round.worked) continue;
            if (round.spun > 0 && spinTurns_ < kHopelessTurns) {
                if (scheduler_.workers_ > 1 && spinTurns_ % 64 < round.spun) std::this_thread::yield();
            } else if (changedSinceSignal) {
                // Whatever this thread's cores wrote, others must have seen before anyone calls it a deadlock.
                changedSinceSignal = false;
                scheduler_.signal();
            } else {
                scheduler_.sleep(epoch);
            }
        }
    }

private:
    struct Round {
        bool worked = false;
        bool yielded = false;
        uint32_t spun = 0;
    };

    void refuseWithoutTimer() {
        std::string message = fmt::format("the system gives no timer for the time limit: {}", std::strerror(errno));
        const std::lock_guard lock(scheduler_.mutex_);
        scheduler_.faults_[UINT64_MAX] = {.kind = Kind::Unsupported, .message = std::move(message)};
        scheduler_.blockLimit_ = 0;
    }

    bool holdsBack() {
        const uint32_t atOnce = std::min(scheduler_.request_.blocks, scheduler_.residentLimit_);
        if (blocks_.size() < ceilDiv(atOnce, scheduler_.workers_) || !scheduler_.hasBlockToTake()) return false;
        if (!graceEnd_) graceEnd_ = Clock::now() + kFairShareGrace;
        return Clock::now() < *graceEnd_;
    }

    bool startBlock() {
        const std::optional<uint32_t> index = scheduler_.takeBlock();
        if (!index) return false;
        std::unique_ptr<Block> block = spare_ ? std::move(spare_) : std::make_unique_for_overwrite<Block>();
        block->index = *index;
        block->shared.emplace();
        const LaunchRequest& request = scheduler_.request_;
        size_t slot = 0;
        for (const CoreKind kind : {CoreKind::Cube, CoreKind::Vector}) {
            const uint32_t count = coresPerBlock(request.kernel.type, kind);
            for (uint32_t sub = 0; sub < count; ++sub) {
                const device::CorePlace place{*index, request.blocks, sub, count};
                Core& core = block->cores[slot].emplace(scheduler_, kind, place, *block->shared);
                block->fibers[slot++].emplace(core, core.memory().stack(), runKernel);
            }
        }
        blocks_.push_back(std::move(block));
        return true;
    }

    // Blocks before a faulted one go on, so that the fault reported does not depend on which thread got where first.
    bool mustStop(const Block& block) const {
        const uint32_t faulted = scheduler_.firstFaultedBlock_;
        return faulted != kNoFault && (block.index > faulted || lateTurns_ > kTurnsAfterFault);
    }

    Round runRound() {
        Round round;
        const bool stalled = scheduler_.stalled_;
        for (std::unique_ptr<Block>& block : blocks_) {
            bool live = false;
            block->forEachLive([&](Fiber& fiber) {
                if (alarm_.expired()) scheduler_.timeOut();
                const bool late = scheduler_.timedOut_;
                if (late) {
                    noteWhereItStands(fiber);
                } else if (stalled) {
                    note(fiber, fiber.waitingSites());
                }
                if (late || stalled || mustStop(*block)) {
                    fiber.cancel();
                    round.worked = true;
                } else if (fiber.canRun()) {
                    takeTurn(fiber, round);
                }
                if (fiber.state() == Fiber::State::Ended) scheduler_.retire(fiber);
                live |= fiber.state() != Fiber::State::Ended;
            });
            if (!live) endBlock(block);
        }
        std::erase(blocks_, nullptr);
        return round;
    }

    void takeTurn(Fiber& fiber, Round& round) {
        fiber.resume();
        const Fiber::State state = fiber.state();
        round.worked |= state != Fiber::State::Spinning;
        round.spun += state == Fiber::State::Spinning ? 1 : 0;
        round.yielded |= state == Fiber::State::Ready;
        const bool ranOut = state == Fiber::State::Ready || state == Fiber::State::Spinning;
        if (ranOut && scheduler_.firstFaultedBlock_ != kNoFault) ++lateTurns_;
    }

    // The chip would have been running the cores that have not had a turn here, so they get a short one.
    void noteWhereItStands(Fiber& fiber) {
        if (!fiber.started()) {
            alarm_.grantGrace();
            fiber.resume();
        }
        if (fiber.state() != Fiber::State::Ended) note(fiber, fiber.currentSites());
    }

    void note(Fiber& fiber, std::vector<Site> sites) {
        const std::lock_guard lock(scheduler_.mutex_);
        scheduler_.waits_[orderOf(fiber.core())] = std::move(sites);
    }

    void endBlock(std::unique_ptr<Block>& block) {
        for (std::optional<Fiber>& fiber : block->fibers) fiber.reset();
        for (std::optional<Core>& core : block->cores) core.reset();
        block->shared.reset();
        spare_ = std::move(block);
        --scheduler_.resident_;
    }

    Scheduler& scheduler_;
    Alarm alarm_;
    MemoryAtHand memoryAtHand_;
    std::vector<std::unique_ptr<Block>> blocks_;
    std::unique_ptr<Block> spare_;
    std::optional<Clock::time_point> graceEnd_;
    uint64_t spinEpoch_ = 0;
    uint32_t spinTurns_ = 0;
    uint32_t lateTurns_ = 0;
};

Scheduler::Scheduler(const LaunchRequest& request, const std::stop_token& stop)
    : request_(request),
      stop_(stop),
      residentLimit_(request.kernel.type == KernelType::Vector ? request.soc->vectorCores : request.soc->cubeCores),
      workers_(std::min({static_cast<uint32_t>(numeric::threadCount()), request.blocks, residentLimit_})),
      blockLimit_(request.blocks) {}

void Scheduler::noteGathering(Core& core) {
    if (core.place().block != 0 || core.place().blocks == 1 || !core.isObserved()) return;
    const std::lock_guard lock(mutex_);
    if (!gathering_) gathering_ = core.here();
}

LaunchResult Scheduler::run() {
    bool outOfMemory = false;
    numeric::parallelFor(workers_, [&](size_t) {
        {
            const std::lock_guard lock(mutex_);
            ++activeWorkers_;
            // Waiting for a thread does not count.
            if (request_.timeoutSeconds > 0 && !deadline_) {
                const std::chrono::duration<double> limit(std::min(request_.timeoutSeconds, kLongestTimeout));
                deadline_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(limit);
            }
        }
        try {
            Worker(*this).run();
        } catch (const std::bad_alloc&) {
            const std::lock_guard lock(mutex_);
            stalled_ = outOfMemory = true;
        }
        const std::lock_guard lock(mutex_);
        --activeWorkers_;
        ++epoch_;
        wake_.notify_all();
    });
    if (outOfMemory) throw std::bad_alloc();
    LaunchResult result;
    result.gathering = std::move(gathering_);
    for (const auto& [order, text] : outputs_) result.output += text;
    if (!faults_.empty()) {
        result.fault = std::move(faults_.begin()->second);
    } else if (timedOut_) {
        if (!waits_.empty() || blockLimit_ < request_.blocks) result.fault = describeTimeout();
    } else if (stalled_) {
        result.fault = describeDeadlock();
    }
    return result;
}

bool Scheduler::hasBlockToTake() const {
    return nextBlock_ < blockLimit_ && resident_ < residentLimit_ && firstFaultedBlock_ == kNoFault && !stalled_;
}

std::optional<uint32_t> Scheduler::takeBlock() {
    for (uint32_t resident = resident_; hasBlockToTake(); resident = resident_) {
        if (resident >= residentLimit_ || !resident_.compare_exchange_weak(resident, resident + 1)) continue;
        if (const uint32_t index = nextBlock_++; index < blockLimit_) return index;
        --resident_;
    }
    return std::nullopt;
}

void Scheduler::retire(Fiber& fiber) {
    if (!fiber.fault() && fiber.core().output().empty()) return;
    const std::lock_guard lock(mutex_);
    const uint64_t order = orderOf(fiber.core());
    if (!fiber.core().output().empty()) outputs_[order] = std::move(fiber.core().output());
    if (fiber.fault()) {
        faults_[order] = std::move(*fiber.fault());
        firstFaultedBlock_ = std::min<uint32_t>(firstFaultedBlock_, fiber.core().place().block);
        ++epoch_;
        wake_.notify_all();
    }
}

void Scheduler::signal() {
    ++epoch_;
    if (sleepers_ == 0) return;
    const std::lock_guard lock(mutex_);
    wake_.notify_all();
}

void Scheduler::sleep(uint64_t epoch) {
    for (const auto end = Clock::now() + kSpinBeforeSleep; workers_ > 1 && Clock::now() < end;) {
        if (epoch_ != epoch) return;
    }
    std::unique_lock lock(mutex_);
    if (epoch_ != epoch) return;
    idleWorkers_ = idleEpoch_ == epoch ? idleWorkers_ + 1 : 1;
    idleEpoch_ = epoch;
    if (idleWorkers_ == activeWorkers_ && !timedOut_) {
        showToDebugger({.kind = Kind::Deadlock, .message = "no core can move"});
        stalled_ = true;
        ++epoch_;
        wake_.notify_all();
        return;
    }
    ++sleepers_;
    wake_.wait(lock, [&] { return epoch_ != epoch; });
    --sleepers_;
}

void Scheduler::timeOut() {
    const std::lock_guard lock(mutex_);
    if (timedOut_ || stalled_) return;
    // Only the blocks that the chip has room for now may still start.
    const uint32_t room = residentLimit_ - resident_;
    blockLimit_ = std::min<uint32_t>(blockLimit_, nextBlock_ + room);
    timedOut_ = true;
    ++epoch_;
    wake_.notify_all();
}

std::vector<Site> Scheduler::takeWaits() {
    std::vector<Site> all;
    for (auto& [order, sites] : waits_) std::ranges::move(sites, std::back_inserter(all));
    return all;
}

Finding Scheduler::describeTimeout() {
    Finding finding{.kind = Kind::Timeout, .kernel = request_.kernel.name, .sites = takeWaits()};
    // A core that runs is more likely the cause than one that waits for it.
    std::ranges::stable_partition(finding.sites, [](const Site& site) { return !site.note.starts_with("waits"); });
    const bool stopped = stop_.stop_requested();
    finding.message =
        fmt::format("the launch {}: {} {} not finished",
                    stopped ? "was stopped" : fmt::format("did not end within {} s", request_.timeoutSeconds),
                    waits_.size(), waits_.size() == 1 ? "core has" : "cores have");
    if (blockLimit_ < request_.blocks) {
        finding.message +=
            fmt::format(", and {} of the {} blocks never started", request_.blocks - blockLimit_, request_.blocks);
    }
    if (stopped) {
        finding.severity = Severity::Warning;
        return finding;
    }
    finding.fix = fmt::format("{}raise --timeout or BELAY_TIMEOUT, which counts the host's time and not the chip's",
                              finding.sites.empty() ? "" : "make the loop around line $0 end; if it is only slow, ");
    return finding;
}

Finding Scheduler::describeDeadlock() {
    Finding finding{.kind = Kind::Deadlock, .kernel = request_.kernel.name, .sites = takeWaits()};
    const Site& first = finding.sites.front();
    finding.message = fmt::format("no core can move: {} of {} {}", first.api, first.core, first.note);
    foldCores(finding.sites, [](const Site& a, const Site& b) { return a.frames == b.frames; });
    if (nextBlock_ < request_.blocks) {
        finding.fix = fmt::format("launch at most {} blocks: {} has no more cores, so {} of the {} never started",
                                  residentLimit_, request_.soc->name, request_.blocks - nextBlock_, request_.blocks);
    } else {
        finding.fix =
            "make sure that every path to the wait at line $0 is matched by one set, on every core that takes part";
    }
    return finding;
}

LaunchResult runLaunch(const LaunchRequest& request, const std::stop_token& stop) {
    return Scheduler(request, stop).run();
}

LaunchResult runLaunch(const LaunchRequest& request) { return runLaunch(request, {}); }

}  // namespace belay::machine
