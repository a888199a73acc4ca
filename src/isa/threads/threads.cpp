// Threads take turns on the core's fiber. Within a warp, the lanes at the earliest stop go first, so lanes that have
// parted meet again as they do on the chip.
#include "isa/threads/threads.h"

#include <mutex>
#include <utility>

#include "numeric/arithmetic.h"
#include "os/fork_safe.h"

namespace belay::isa {
namespace {

using device::kAtBarrier;
using device::kEnded;
using device::StopKind;

constexpr uint64_t kMostFutileLooks = uint64_t{1} << 22;
constexpr uint64_t kStuckLooks = uint64_t{1} << 14;
constexpr uint64_t kFrameAlignment = 64;

StopKind kindOfStop(uint32_t stop) { return static_cast<StopKind>(stop % (1U << device::kStopKindBits)); }
uint32_t positionOfStop(uint32_t stop) { return (stop & ~kAtBarrier) >> device::kStopKindBits; }

uint32_t lanesAt(const Thread* warp, uint32_t stop) {
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) lanes |= (warp[lane].stop == stop ? 1U : 0U) << lane;
    return lanes;
}

struct SpareThreads {
    os::ForkSafe<> mutex;
    std::vector<std::unique_ptr<Threads>> all;
};

// Never destroyed: exit handlers still run kernels.
SpareThreads& spareThreads() {
    static auto* instance = new SpareThreads;
    return *instance;
}

// It is still in this CPU's cache.
thread_local const Threads* lastThreads = nullptr;

}  // namespace

// Core state, so that a fault gives it back too.
struct Threads::Lease {
    Lease() {
        SpareThreads& spare = spareThreads();
        const std::lock_guard lock(spare.mutex);
        if (spare.all.empty()) spare.all.push_back(std::make_unique<Threads>());
        const auto warm = std::ranges::find(spare.all, lastThreads, &std::unique_ptr<Threads>::get);
        if (warm != spare.all.end()) warm->swap(spare.all.back());
        threads = std::move(spare.all.back());
        spare.all.pop_back();
        lastThreads = threads.get();
    }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() {
        const std::lock_guard lock(spareThreads().mutex);
        try {
            spareThreads().all.push_back(std::move(threads));
        } catch (const std::bad_alloc&) {
            threads.reset();
        }
    }

    std::unique_ptr<Threads> threads;
};

void Threads::refuseScalarCode(machine::Core& core) {
    core.fault(machine::Kind::Unsupported, fmt::format("{} works only in SIMT threads", core.api()),
               "start the function with asc_vf_call<function>(dim3(threads), ...)");
}

void Threads::run(machine::Core& core, const dim3& size, Start start, void* arguments) {
    Threads& self = *core.state<Lease>().threads;
    const machine::CallSite site = core.site();
    const char* const api = core.api();
    self.begin(core, size);
    core.tell([](machine::CoreObserver& observer) { observer.enterThreads(); });
    device::threadBlock = &self;
    start(arguments, self);
    for (Thread* warp = self.first; core.isObserved() && warp < self.end; warp += kWarpSize) self.logWork(warp);
    if (self.hasFrames_) self.finish();
    self.isClean_ = true;
    self.running = nullptr;
    self.showLog();
    device::threadBlock = nullptr;
    machine::Core::enter(api, reinterpret_cast<void*>(site)).tell([](auto& observer) { observer.leaveThreads(); });
}

void Threads::begin(machine::Core& core, const dim3& newSize) {
    core_ = &core;
    const uint32_t count = newSize.x * newSize.y * newSize.z;
    if (!isClean_ || threads_.empty() || size.x != newSize.x || size.y != newSize.y || size.z != newSize.z) {
        size = newSize;
        threads_.resize(roundUp(count, kWarpSize));
        offers_.resize(threads_.size());
        for (uint32_t rank = 0; rank < threads_.size(); ++rank)
            threads_[rank] = {
                {rank % size.x, rank / size.x % size.y, rank / size.x / size.y}, rank, nullptr, kEnded, 0};
    }
    if (core.isObserved()) {
        for (Thread& thread : threads_) thread.work = 0;
    }
    first = threads_.data();
    end = first + count;
    const uint32_t block = core.index();
    grid = core.launch().grid.x != 0 ? core.launch().grid : dim3(core.place().blocks * core.place().subBlocks);
    index = {block % grid.x, block / grid.x % grid.y, block / grid.x / grid.y};
    for (const uint32_t window : opened_) windows[window] = reaches_[window] = {};
    opened_.clear();
    isClean_ = hasFrames_ = hasFenced_ = false;
    logged_ = futileLooks_ = stackBytes = 0;
}

const Threads::Reach& Threads::open(uint32_t window, const Reach& reach) {
    const uint64_t closed = device::Window().begin;
    if (window == device::kWindowCount || reach.begin == closed) return unkept_ = reach;
    if (reaches_[window].begin == closed) opened_.push_back(window);
    windows[window] = core_->isObserved() && reach.isShared ? device::Window() : device::Window(reach);
    return reaches_[window] = reach;
}

void* Threads::frame(uint64_t bytes, uint64_t alignment) {
    const uint64_t stride = (bytes + alignment - 1) & ~(alignment - 1);
    if (!hasFrames_ && stride * threads_.size() > frameCapacity_) {
        const uint64_t boundary = std::max(alignment, kFrameAlignment);
        frameCapacity_ = 0;
        frames_.reset(
            static_cast<std::byte*>(std::aligned_alloc(boundary, roundUp(stride * threads_.size(), boundary))));
        if (!frames_) throw std::bad_alloc();
        frameCapacity_ = stride * threads_.size();
    }
    hasFrames_ = true;
    return frames_.get() + stride * running->rank;
}

machine::Span Threads::frames() const {
    const auto address = reinterpret_cast<uint64_t>(frames_.get());
    return {address, address + frameCapacity_};
}

void Threads::noteStop(uint32_t stop, const char* api) {
    const uint32_t position = positionOfStop(stop);
    if (position >= stops_.size()) stops_.resize(position + 1);
    stops_[position] = {core_->site(), api};
}

void Threads::noteLook(Space space, uint64_t address, uint64_t value) {
    constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
    round_.signature = (round_.signature + address) * kOdd + value;
    if (space == Space::Global || !round_.pollsGlobal) round_.polled = address;
    round_.pollsGlobal |= space == Space::Global;
}

void Threads::fence(bool reachesOtherBlocks) {
    if (!core_->isObserved()) return;
    if (!std::exchange(hasFenced_, true)) justFenced_.assign(threads_.size(), 0);
    justFenced_[running->rank] = 1;
    log(reachesOtherBlocks ? ThreadEvent::Kind::Fence : ThreadEvent::Kind::BlockFence, running->rank);
}

void Threads::showLog() {
    const std::span events(log_, std::exchange(logged_, 0));
    if (!events.empty()) core_->tell([&](machine::CoreObserver& observer) { observer.followThreads(events); });
}

void Threads::logWork(Thread* warp) {
    uint32_t most = 0;
    for (Thread& lane : std::span(warp, kWarpSize)) most = std::max(most, std::exchange(lane.work, 0));
    if (most != 0) log(ThreadEvent::Kind::Work, warp->rank).value = most;
}

[[gnu::always_inline]] inline void Threads::resume(Thread* warp, uint32_t lanes) {
    for (; lanes != 0; lanes &= lanes - 1) {
        Thread& thread = warp[std::countr_zero(lanes)];
        running = &thread;
        (*static_cast<void (**)(void*)>(thread.frame))(thread.frame);
    }
    if (core_->isObserved()) logWork(warp);
}

// Until it has been once through a loop, or all its lanes have ended or stand at a barrier.
void Threads::advance(Thread* warp) {
    for (;;) {
        uint32_t stop = kEnded;
        for (const Thread& lane : std::span(warp, kWarpSize)) stop = std::min(stop, lane.stop);
        if (stop >= kAtBarrier) return;
        const uint32_t lanes = lanesAt(warp, stop);
        const StopKind kind = kindOfStop(stop);
        round_.moved = true;
        if (kind == StopKind::Exchange) exchange(&offers_[warp->rank], lanes);
        const bool isInStep = kind == StopKind::Exchange || kind == StopKind::Converge;
        if (isInStep && core_->isObserved()) log(ThreadEvent::Kind::InStep, warp->rank).value = lanes;
        resume(warp, lanes);
        if (kind == StopKind::Spin) round_.spinning += std::popcount(lanes);
        // A warp that goes on computing is a change.
        if (kind == StopKind::Turn) round_.signature += ++turns_;
        if (!isInStep) return;
    }
}

// Some threads wait for memory to change.
void Threads::wait(const Round& before) {
    const bool isFutile = round_.signature == before.signature && round_.spinning == before.spinning;
    const uint64_t earlierLooks = std::exchange(futileLooks_, isFutile ? futileLooks_ + round_.spinning : 0);
    if (core_->isObserved() && earlierLooks < kStuckLooks && futileLooks_ >= kStuckLooks) {
        log(ThreadEvent::Kind::Stuck, 0);
        showLog();
    }
    if (round_.pollsGlobal) {
        showLog();
        for (uint32_t i = 0; i < (isFutile ? round_.spinning : 1); ++i) core_->poll(round_.polled, round_.signature);
    } else if (futileLooks_ > kMostFutileLooks) {
        const auto spins = [](const Thread& each) {
            return each.stop < kAtBarrier && kindOfStop(each.stop) == StopKind::Spin;
        };
        running = std::find_if(first, end - 1, spins);
        core_->fault(machine::Kind::Deadlock,
                     fmt::format("{} threads wait for byte {} of UB to change, and no thread that can run changes it",
                                 round_.spinning, round_.polled),
                     "the lanes of a warp cannot wait for each other: let one lane of each warp wait");
    }
}

void Threads::reportMissedBarrier(const Thread& waiting, const Thread& absent) {
    const Stop barrier = stops_[positionOfStop(waiting.stop)];
    const auto count = std::count_if(first, end, [&](const Thread& each) { return each.stop == waiting.stop; });
    const std::string name = machine::threadName(absent.rank, size);
    std::vector<machine::Site> others;
    if (absent.stop != kEnded) {
        const Stop other = stops_[positionOfStop(absent.stop)];
        others.push_back({{other.site}, other.api, core_->name(), "V", name + " waits here"});
    }
    running = &threads_[waiting.rank];
    machine::Core::enter(barrier.api, reinterpret_cast<void*>(barrier.site))
        .notice(
            machine::Kind::Deadlock, machine::Severity::Error,
            fmt::format("only {} of the block's {} threads reach {}; {} {}, so the chip may hang", count, end - first,
                        barrier.api, name, absent.stop == kEnded ? "has returned" : "waits at another barrier"),
            absent.stop == kEnded ? "let every thread reach line $0: put the work under the condition, and not the "
                                    "barrier or a return"
                                  : "move the barriers of lines $0 and $1 out of their branches",
            std::move(others));
}

// False if every thread has ended.
bool Threads::passBarrier() {
    const Thread* const waiting = std::find_if(first, end, [](const Thread& each) { return each.stop != kEnded; });
    if (waiting == end) return false;
    if (core_->isObserved()) {
        const Thread* absent = std::find_if(first, end, [&](const Thread& each) { return each.stop != waiting->stop; });
        if (absent != end) reportMissedBarrier(*waiting, *absent);
        log(ThreadEvent::Kind::Barrier, 0);
    }
    for (Thread* warp = first; warp < end; warp += kWarpSize) resume(warp, ~lanesAt(warp, kEnded));
    return true;
}

void Threads::finish() {
    do {
        for (round_ = {.moved = true}; round_.moved;) {
            const Round before = std::exchange(round_, {});
            for (Thread* warp = first; warp < end; warp += kWarpSize) advance(warp);
            if (round_.spinning != 0) wait(before);
        }
    } while (passBarrier());
}

}  // namespace belay::isa
