// One cube or vector core while it runs one block of a kernel.
#pragma once

#include <fmt/core.h>

#include <functional>

#include "machine/attachments.h"
#include "machine/core_memory.h"
#include "machine/launch.h"
#include "machine/observer.h"

namespace belay::machine {

using chip::Feature;
using device::CoreKind;

class Fiber;
class Scheduler;

// What the cores of a block share. They take turns on one thread.
struct Neighbourhood {
    Core* cube = nullptr;
    Core* vectors[2] = {};
    Attachments state;
};

// An instruction and its parameters before they become an Instruction, which often they need not. Besides
// describe(core, isBrief), it may have isBrief(core), which says that it is ready and its regions are plainly in
// bounds, and then run(core). Without those it only orders pipes, and matters only if one is held up or observed.
template <typename T>
concept Work = requires(const T& work, Core& core) {
    { work.describe(core, true) } -> std::same_as<Instruction>;
};

class Core {
public:
    Core(Scheduler& scheduler, CoreKind kind, const device::CorePlace& place, Neighbourhood& block);
    ~Core();
    Core(const Core&) = delete;
    Core& operator=(const Core&) = delete;

    // The core that this thread is running, or null in host code.
    static Core* running() { return running_; }

    // The first statement of every function that a header calls. The default argument is evaluated in that function,
    // so it is the user's call. Inside a Routine, the routine's name and site stay.
    static Core& enter(const char* api, void* site = __builtin_return_address(0)) {
        Core* core = callable_;
        if (core == nullptr) [[unlikely]]
            refuseEntry(api);
        if (core->routineDepth_ == 0) {
            core->api_ = api;
            core->site_ = reinterpret_cast<CallSite>(site);
        }
        return *core;
    }

    // Identity

    const LaunchRequest& launch() const { return launch_; }
    const chip::Architecture& arch() const { return arch_; }
    bool has(Feature feature) const { return arch_.has(feature); }
    CoreKind kind() const { return kind_; }
    const device::CorePlace& place() const { return place_; }
    // Among the launch's cores of this kind.
    uint32_t index() const { return place_.block * place_.subBlocks + place_.subBlock; }
    std::string name() const;
    bool hasPipe(Pipe pipe) const { return (pipes_ & bitOf(pipe)) != 0; }
    const char* api() const { return api_; }
    CallSite site() const { return site_; }
    // Tells one call of a Routine from the next. 0 outside of any.
    uint64_t routineCall() const { return routineDepth_ != 0 ? routineCalls_ : 0; }

    // Whether to carry out a call that belongs on cores of that kind. Both kinds run the whole of a mixed kernel and
    // skip each other's calls. In any other kernel such a call could never run, which is a fault.
    bool serves(CoreKind kind) {
        if (kind != kind_) [[unlikely]]
            refuseUnlessMixed(kind);
        return kind == kind_;
    }

    // Instructions

    // The one way to issue. The instruction is checked, shown to the observers and run, or queued if its pipe is
    // blocked.
    void issue(Instruction& instruction) {
        const Operation& operation = *instruction.operation;
        if (!isQuiet() || operation.resolve != nullptr || operation.ready != nullptr) return issueInTurn(instruction);
        instruction.api = api_;
        instruction.site = site_;
        executing_ = &instruction;
        for (const Region& region : instruction.regions()) check(region);
        operation.execute(instruction, *this);
        executing_ = nullptr;
    }
    template <Work T>
    [[gnu::always_inline]] void issue(const T& work) {
        if constexpr (requires { work.run(*this); }) {
            // A copy, so that the path below keeps the work in registers.
            if (blockedPipes_ != 0 || !work.isBrief(*this)) [[unlikely]]
                return describeAndIssue(T(work));
            if (observed_ != 0) {
                Instruction instruction = work.describe(*this, true);
                if (!show(instruction)) return;
            }
            work.run(*this);
        } else if (!isQuiet()) {
            describeAndIssue(work);
        }
    }

    // Faults unless the region is aligned and lies within its buffer or allocation.
    void check(const Region& region) {
        const bool quick = region.isOneRun() && (region.address & (region.alignment - 1U)) == 0 &&
                           region.address < memory_->reached(region.space) &&
                           region.run <= memory_->reached(region.space) - region.address;
        if (!quick) checkInFull(region);
    }
    // Where a checked operand starts in host memory.
    template <typename T = std::byte>
    T* at(const Operand& operand) const {
        return at<T>(operand.space, operand.address);
    }
    template <typename T = std::byte>
    T* at(Space space, uint64_t address) const {
        return reinterpret_cast<T*>(memory_->base(space) + address);
    }
    CoreMemory& memory() const { return *memory_; }
    // The core of this block that has the operand's buffer.
    Core& holderOf(const Operand& operand) {
        const bool onCube = kind_ == CoreKind::Cube;
        if (operand.space != (onCube ? Space::UB : Space::L1)) return *this;
        Core* other = onCube ? block_.vectors[operand.placement == Placement::SecondUb ? 1 : 0] : block_.cube;
        return other != nullptr ? *other : *this;
    }

    // Tried first when host code makes a call that needs a core.
    static thread_local void (*onHostCall)();

    // Faults. They end the core without unwinding, so call them with no lock held and nothing to free.

    // The message should start with api() and give the numbers involved.
    [[noreturn]] void fault(Kind kind, std::string message, std::string fix = {}, std::vector<Site> more = {});
    // "<api>: <text>"
    template <typename... Values>
    [[noreturn]] void refuse(Kind kind, fmt::format_string<Values...> text, Values&&... values) {
        refuseFormatted(kind, text, fmt::make_format_args(values...));
    }
    // "<api> does not support <what> on <architecture>"
    [[noreturn]] void unsupported(std::string_view what, std::string fix = {});
    void requireRange(const char* parameter, int64_t value, int64_t lowest, int64_t highest) {
        if (value < lowest || value > highest) [[unlikely]]
            refuseRange(parameter, value, lowest, highest);
    }
    void require(Feature feature, std::string_view what, const char* fix = "") {
        if (!has(feature)) [[unlikely]]
            unsupported(what, fix);
    }
    void requireType(ElementType type, const chip::PerArch<TypeSet>& supported) {
        if (!supported[arch_.id].contains(type)) [[unlikely]]
            unsupported(nameOf(type));
    }
    void requireSpace(const char* parameter, const Operand& operand, Space space) {
        if (operand.space != space) [[unlikely]]
            refuseSpace(parameter, operand, space);
    }
    // An error or warning for the checker to report at the current call, after which the kernel goes on.
    void notice(Kind kind, Severity severity, std::string message, std::string fix = {}, std::vector<Site> more = {});
    // "<api>: <text>", for a rule of the vendor's that the call breaks.
    [[gnu::cold]] void warn(std::string_view text, std::string fix = {});
    // The current call as the site of a finding.
    Site here() const;

    // State

    // Lives as long as the core runs its block.
    template <typename T>
    T& state() {
        return state_.get<T>();
    }
    Neighbourhood& block() const { return block_; }
    Scheduler& scheduler() const { return scheduler_; }

    // Appends to what the launch prints when it ends.
    void print(std::string_view text);
    std::string& output() { return output_; }
    // Without an observer that keeps time, only reading the counter moves it on, by a microsecond. Runs then repeat
    // exactly, and a loop that waits for it ends.
    uint64_t readSystemCounter();
    // How many times the flag is raised and not yet waited for.
    uint16_t& counterOf(Flag flag) { return flags_[indexOf(flag.source)][indexOf(flag.destination)][flag.id]; }

    // Waiting

    // Stops the scalar unit until `ready`, which other cores may make true. `awaited` follows "waits for" in the
    // report if that never happens.
    void waitUntil(const std::function<bool()>& ready, const std::function<std::string()>& awaited);
    // Waits until the pipe has run everything issued to it.
    void drain(Pipe pipe) {
        if (blockedPipes_ != 0) [[unlikely]]
            waitForQueue(pipe);
    }
    // A look at global memory that gets past the scalar cache. Lets other cores run, and counts towards a deadlock
    // while the address and the value stay the same.
    void poll(uint64_t address, uint64_t value);
    // Tell observers that what this core's pipe has done so far comes before what another does after receiving.
    void publish(Pipe pipe, Handoff& handoff);
    void receive(Pipe pipe, const Handoff& handoff);
    // Both at once, for a hand-over that no instruction shows. The receiver is this core or another of its block.
    void order(Pipe first, Core& receiver, Pipe second);
    // For whoever holds events back from the observers: called before they are shown another instruction.
    void (*beforeShowing)(Core&) = nullptr;
    bool hasQueuedWork() const { return blockedPipes_ != 0; }
    bool isObserved() const { return observed_ != 0; }
    template <typename Event>
    void tell(Event&& event) {
        for (const std::unique_ptr<CoreObserver>& observer : observers_) event(*observer);
    }

private:
    friend class Fiber;
    friend class device::Routine;
    struct Queues;

    [[noreturn]] static void refuseEntry(const char* api);
    [[noreturn]] void refuseFormatted(Kind kind, fmt::string_view text, fmt::format_args values);
    [[noreturn]] void refuseRange(const char* parameter, int64_t value, int64_t lowest, int64_t highest);
    [[noreturn]] void refuseSpace(const char* parameter, const Operand& operand, Space space);
    [[noreturn]] void refuseRegion(const Region& region, Span hull);
    void refuseUnlessMixed(CoreKind kind);
    void checkInFull(const Region& region);
    void checkGlobal(const Region& region, Span hull);
    void spend(int32_t cost);

    bool isQuiet() const { return (blockedPipes_ | observed_) == 0; }
    template <Work T>
    [[gnu::noinline]] void describeAndIssue(const T& work) {
        Instruction instruction = work.describe(*this, false);
        issue(instruction);
    }
    void issueInTurn(Instruction& instruction);
    // Returns whether to run it.
    bool show(Instruction& instruction);
    void prepare(Instruction& instruction);
    void execute(Instruction& instruction, bool wasQueued);
    void hold(Instruction& instruction);
    void waitForQueue(Pipe pipe);
    bool canPump();
    void pump();
    std::vector<Site> waitingSites();

    [[gnu::tls_model("initial-exec")]] static constinit thread_local Core* running_;
    // The same, until a signal handler clears it to stop the core at its next call.
    [[gnu::tls_model("initial-exec")]] static constinit thread_local Core* callable_;

    const char* api_ = "the kernel";
    CallSite site_ = 0;
    uint64_t routineCalls_ = 0;
    uint32_t routineDepth_ = 0;
    uint32_t blockedPipes_ = 0;
    uint32_t observed_;
    uint32_t pipes_;
    void (*autoSync_)(Core&, Instruction&);
    bool skipsArithmetic_;
    CoreKind kind_;
    std::unique_ptr<CoreMemory> memory_;
    const chip::Architecture& arch_;
    const LaunchRequest& launch_;
    Scheduler& scheduler_;
    Fiber* fiber_ = nullptr;  // the one that is running on it
    device::CorePlace place_;

    // Recently used device allocations.
    static constexpr uint32_t kKnownAllocations = 6;
    Span knownAllocations_[kKnownAllocations] = {};  // with the tag that they were asked for by
    uint32_t nextKnownAllocation_ = 0;
    // What is left of the core's turn, and what tells a polling loop from work.
    int32_t turn_ = 0;
    uint64_t lastRead_ = 0;
    uint64_t lastPoll_[2] = {};
    bool polled_ = false;
    bool worked_ = false;

    const Instruction* executing_ = nullptr;
    std::unique_ptr<Queues> queues_;
    std::vector<std::unique_ptr<CoreObserver>> observers_;
    Neighbourhood& block_;
    std::string output_;
    uint64_t systemTicks_ = 0;
    uint16_t flags_[kPipeCount][kPipeCount][kFlagSlots] = {};
    Attachments state_;
};

}  // namespace belay::machine
