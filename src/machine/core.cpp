// Issuing instructions, the queues of blocked pipes, and waiting.
#include "machine/core.h"

#include <deque>
#include <optional>

#include "machine/fiber.h"
#include "machine/scheduler.h"

namespace belay::machine {
namespace {

using enum Pipe;

constexpr uint32_t kVectorPipes = bitOf(S) | bitOf(V) | bitOf(MTE2) | bitOf(MTE3);
constexpr uint32_t kCubePipes = bitOf(S) | bitOf(M) | bitOf(MTE1) | bitOf(MTE2) | bitOf(MTE3) | bitOf(FIX);

// The chip's queues are shorter, but their depth is not published.
constexpr size_t kQueueDepth = 1024;
// What the chip's print buffer holds for one core.
constexpr size_t kMaxOutputBytes = size_t{1} << 20;

// A core keeps its thread until it has spent its turn on looks at global memory. Any of them could be a poll.
constexpr int32_t kTurn = 16384;
constexpr int32_t kPollCost = 1024;

bool isReady(const Instruction& instruction, Core& core) {
    return instruction.operation->ready == nullptr || instruction.operation->ready(instruction, core);
}

// Kernels fetch their tiling and their lists of sizes with small copies.
bool steersKernel(const Instruction& instruction) {
    constexpr uint64_t kMostTilingBytes = 1024;
    if (instruction.operation->role != Role::Work || instruction.pipe == S || instruction.signals) return true;
    if (instruction.regions().empty()) return true;
    const Region& dst = instruction.region(0);
    return instruction.pipe == MTE2 && dst.space == Space::UB && dst.isOneRun() && dst.run <= kMostTilingBytes;
}

// The scalar unit is only ever behind a blocked pipe, whose own site tells the story.
std::string nothingOfItsOwn() { return {}; }

}  // namespace

struct Core::Queues {
    struct Held {
        Instruction instruction;
        uint64_t order;
    };

    // The pipe whose next instruction is the oldest of those that can run.
    std::optional<size_t> next(Core& core) const {
        std::optional<size_t> found;
        for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
            if (waiting[pipe].empty() || (found && waiting[*found].front().order < waiting[pipe].front().order))
                continue;
            if (isReady(waiting[pipe].front().instruction, core)) found = pipe;
        }
        return found;
    }

    std::deque<Held> waiting[kPipeCount];
    uint64_t issued = 0;
};

constinit thread_local Core* Core::running_ = nullptr;

Core::Core(Scheduler& scheduler, CoreKind kind, const device::CorePlace& place, Neighbourhood& block)
    : observed_(scheduler.request().observers.empty() ? 0 : 1),
      pipes_(kind == CoreKind::Vector ? kVectorPipes : kCubePipes),
      autoSync_(scheduler.request().kernel.autoSync && kind == CoreKind::Vector ? scheduler.request().frontEnd.autoSync
                                                                                : nullptr),
      skipsArithmetic_(scheduler.request().skipsArithmetic),
      kind_(kind),
      memory_(CoreMemory::acquire(*scheduler.request().soc->arch, kind)),
      arch_(*scheduler.request().soc->arch),
      launch_(scheduler.request()),
      scheduler_(scheduler),
      place_(place),
      turn_(kTurn),
      block_(block) {
    (kind == CoreKind::Cube ? block.cube : block.vectors[place.subBlock]) = this;
    for (Observer* observer : launch_.observers) observers_.push_back(observer->attach(*this));
}

Core::~Core() {
    observers_.clear();
    CoreMemory::release(std::move(memory_));
}

std::string Core::name() const { return fmt::format("{}{}", kind_ == CoreKind::Cube ? "cube" : "vector", index()); }

[[gnu::always_inline]] inline void Core::prepare(Instruction& instruction) {
    if (beforeShowing != nullptr) [[unlikely]]
        beforeShowing(*this);
    instruction.api = api_;
    instruction.site = site_;
    // While every instruction runs at once and nothing watches, added ordering would change nothing.
    if (autoSync_ != nullptr && !isQuiet()) autoSync_(*this, instruction);
}

bool Core::show(Instruction& instruction) {
    prepare(instruction);
    executing_ = &instruction;
    tell([&](CoreObserver& observer) { observer.observe(instruction, false); });
    executing_ = nullptr;
    return !skipsArithmetic_ || steersKernel(instruction);
}

[[gnu::always_inline]] inline void Core::execute(Instruction& instruction, bool wasQueued) {
    executing_ = &instruction;
    const bool skipped = skipsArithmetic_ && !steersKernel(instruction);
    if (instruction.operation->resolve != nullptr && !skipped) instruction.operation->resolve(instruction, *this);
    for (const Region& region : instruction.regions()) check(region);
    tell([&](CoreObserver& observer) { observer.observe(instruction, wasQueued); });
    if (const auto run = skipped ? instruction.operation->skip : instruction.operation->execute)
        run(instruction, *this);
    tell([&](CoreObserver& observer) { observer.executed(); });
    executing_ = nullptr;
}

void Core::issueInTurn(Instruction& instruction) {
    prepare(instruction);
    if (instruction.pipe == All) drain(All);
    if ((blockedPipes_ & bitOf(instruction.pipe)) == 0 && isReady(instruction, *this)) [[likely]] {
        execute(instruction, false);
    } else {
        hold(instruction);
    }
    if (blockedPipes_ != 0) pump();
}

[[gnu::noinline]] void Core::hold(Instruction& instruction) {
    if (instruction.pipe == S) {
        waitUntil([&] { return isReady(instruction, *this); },
                  [&] { return instruction.operation->awaited(instruction, *this); });
        return execute(instruction, false);
    }
    if (!queues_) queues_ = std::make_unique<Queues>();
    std::deque<Queues::Held>& queue = queues_->waiting[indexOf(instruction.pipe)];
    tell([&](CoreObserver& observer) { observer.queued(instruction); });
    queue.push_back({instruction, queues_->issued++});
    blockedPipes_ |= bitOf(instruction.pipe);
    if (queue.size() >= kQueueDepth) waitUntil([&] { return queue.size() < kQueueDepth; }, nothingOfItsOwn);
}

bool Core::canPump() { return blockedPipes_ != 0 && queues_->next(*this); }

// In the program's order, as if nothing had been held: a pipe that ran ahead would set a flag again before its wait.
void Core::pump() {
    const char* const api = api_;
    const CallSite site = site_;
    while (const std::optional<size_t> pipe = blockedPipes_ != 0 ? queues_->next(*this) : std::nullopt) {
        std::deque<Queues::Held>& queue = queues_->waiting[*pipe];
        Instruction& instruction = queue.front().instruction;
        api_ = instruction.api;
        site_ = instruction.site;
        execute(instruction, true);
        queue.pop_front();
        if (queue.empty()) blockedPipes_ &= ~(1U << *pipe);
    }
    api_ = api;
    site_ = site;
}

void Core::waitUntil(const std::function<bool()>& ready, const std::function<std::string()>& awaited) {
    for (pump(); !ready(); pump()) fiber_->wait(ready, awaited);
    worked_ = true;
}

void Core::waitForQueue(Pipe pipe) {
    const uint32_t pipes = pipe == All ? pipes_ : bitOf(pipe);
    if ((blockedPipes_ & pipes) != 0) waitUntil([&] { return (blockedPipes_ & pipes) == 0; }, nothingOfItsOwn);
}

std::vector<Site> Core::waitingSites() {
    std::vector<Site> sites;
    for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
        if (((blockedPipes_ >> pipe) & 1) == 0) continue;
        const Instruction& first = queues_->waiting[pipe].front().instruction;
        const std::string note = "waits for " + first.operation->awaited(first, *this);
        sites.push_back({{first.site}, first.api, name(), nameOf(first.pipe), note});
    }
    return sites;
}

void Core::spend(int32_t cost) {
    turn_ -= cost;
    if (turn_ > 0) return;
    fiber_->yield(polled_ && !worked_ ? Fiber::State::Spinning : Fiber::State::Ready);
    turn_ = kTurn;
    polled_ = worked_ = false;
}

void Core::poll(uint64_t address, uint64_t value) {
    polled_ = true;
    worked_ |= address != lastPoll_[0] || value != lastPoll_[1];
    lastPoll_[0] = address;
    lastPoll_[1] = value;
    spend(kPollCost);
    if (blockedPipes_ != 0) pump();
}

void Core::publish(Pipe pipe, Handoff& handoff) {
    handoff.notes.resize(observers_.size());
    for (size_t i = 0; i < observers_.size(); ++i) observers_[i]->publish(pipe, handoff.notes[i]);
}

void Core::receive(Pipe pipe, const Handoff& handoff) {
    for (size_t i = 0; i < handoff.notes.size(); ++i) observers_[i]->receive(pipe, handoff.notes[i]);
}

void Core::order(Pipe first, Core& receiver, Pipe second) {
    Handoff handoff;
    drain(first);
    publish(first, handoff);
    receiver.receive(second, handoff);
}

uint64_t Core::readSystemCounter() {
    std::optional<uint64_t> cycle;
    tell([&](CoreObserver& observer) { cycle = cycle ? cycle : observer.cycle(); });
    const uint32_t rate = arch_.systemCounterMhz;
    return systemTicks_ = cycle ? *cycle * rate / launch_.soc->clockMhz : systemTicks_ + rate;
}

void Core::print(std::string_view text) {
    if (output_.size() > kMaxOutputBytes) return;
    output_ += text;
    if (output_.size() > kMaxOutputBytes) {
        output_ += fmt::format("\n[{} has printed {} bytes; the rest is dropped]\n", name(), kMaxOutputBytes);
    }
}

}  // namespace belay::machine

namespace belay::device {

using machine::Core;

Routine::Routine(const char* api) : Routine(api, reinterpret_cast<uintptr_t>(__builtin_return_address(0))) {}

Routine::Routine(const char* api, uintptr_t site) {
    Core& core = Core::enter(api, reinterpret_cast<void*>(site));
    if (core.routineDepth_++ == 0) ++core.routineCalls_;
}

Routine::~Routine() { --Core::running()->routineDepth_; }

}  // namespace belay::device
