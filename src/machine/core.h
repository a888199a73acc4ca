// One cube or vector core while it runs one block of a kernel. API families reach the machine through this class.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "belay/ascendc/core_info.h"
#include "machine/core_memory.h"
#include "machine/instruction.h"
#include "machine/launch.h"
#include "machine/observer.h"
#include "machine/state_bag.h"

namespace belay::machine {

using device::CoreKind;

class Fiber;
class Scheduler;

inline constexpr uint32_t kFlagIds = 8;
// Auto-sync has an ID of its own here, so that it never disturbs a program that uses all eight.
inline constexpr uint8_t kAutoSyncFlagId = kFlagIds;
inline constexpr uint32_t kFlagSlots = kFlagIds + 1;

struct MaskRegister {
    LaneMask bits = LaneMask::prefix(128);  // in counter mode, words[0] is a number of elements
    bool counter = false;
};

class Core {
public:
    Core(Scheduler& scheduler, CoreKind kind, const device::CorePlace& place, StateBag& blockState);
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

    // Checks and runs the instruction, or queues it if its pipe is blocked.
    void issue(Instruction& instruction) {
        instruction.api = api_;
        instruction.site = site_;
        if ((blockedPipes_ | watched_) != 0 || instruction.operation->resolve != nullptr)
            return issueInFull(instruction);
        executing_ = &instruction;
        for (const Region& region : instruction.regions()) check(region);
        instruction.operation->execute(instruction, *this);
        executing_ = nullptr;
    }
    // The same for an operation that has a `ready` condition.
    void issueInFull(Instruction& instruction);
    // For a caller that carries out the instruction itself. Nothing is queued, the instruction is ready and its regions
    // are known to be in bounds. Shows it to the observers, and returns whether to carry it out.
    bool announce(Instruction& instruction);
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

    // Faults. They end the core without unwinding, so call them with no lock held and nothing to free.

    // The message should start with api() and give the numbers involved.
    [[noreturn]] void fault(Kind kind, std::string message, std::string fix = {});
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
    // The current call as the site of a finding.
    Site here() const;

    // State

    // Lives as long as the core runs its block.
    template <typename T>
    T& state() {
        return state_.get<T>();
    }
    // The same for settings that InitSocState puts back to their defaults.
    template <typename T>
    T& controlRegister() {
        return controlRegisters_.get<T>();
    }
    void resetControlRegisters();
    // Shared by the cores of one block, which take turns on one thread.
    template <typename T>
    T& blockState() {
        return blockState_.get<T>();
    }
    Scheduler& scheduler() const { return scheduler_; }

    // Appends to what the launch prints when it ends.
    void print(std::string_view text);

    // Waiting

    // Stops the scalar unit until `ready`, which other cores may make true. `awaited` follows "waits for" in the
    // report if that never happens.
    void waitUntil(const std::function<bool()>& ready, const std::function<std::string()>& awaited);
    // Waits until the pipe has run everything issued to it.
    void drain(Pipe pipe);
    // A look at global memory that gets past the scalar cache. Lets other cores run, and counts towards a deadlock
    // while the address and the value stay the same.
    void poll(uint64_t address, uint64_t value);
    // Tell observers that what this core's pipe has done so far comes before what another does after receiving.
    void publish(Pipe pipe, Handoff& handoff);
    void receive(Pipe pipe, const Handoff& handoff);
    void expose(const Operand& operand);

    template <typename Visit>
    void forEachObserver(Visit&& visit) {
        for (uint32_t i = 0; i < watched_; ++i) visit(*observers_[i]);
    }

    // Whether nothing is queued or watching, so that an instruction with no effect on memory may be skipped.
    bool quiet() const { return (blockedPipes_ | watched_) == 0; }
    bool hasQueuedWork() const { return blockedPipes_ != 0; }

    MaskRegister mask;
    // How many times each flag is set and not yet waited for, by source, destination and ID.
    uint16_t flags[kPipeCount][kPipeCount][kFlagSlots] = {};
    // Instructions issued while this is set are marked as Instruction::signals.
    bool signalling = false;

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

    void runKernel();
    void prepare(Instruction& instruction);
    void execute(Instruction& instruction, bool wasQueued);
    void hold(Instruction& instruction);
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
    uint32_t watched_ = 0;  // the number of observers
    uint32_t pipes_;
    bool autoSyncs_;
    bool skipsArithmetic_;
    CoreKind kind_;
    std::unique_ptr<CoreMemory> memory_;
    const chip::Architecture& arch_;
    const LaunchRequest& launch_;
    Scheduler& scheduler_;
    Fiber* fiber_ = nullptr;
    device::CorePlace place_;

    // Recently used device allocations.
    static constexpr uint32_t kKnownAllocations = 6;
    Span knownAllocations_[kKnownAllocations] = {};
    uint32_t nextKnownAllocation_ = 0;
    // What is left of the core's turn, and what tells a polling loop from work.
    int32_t turn_ = 0;
    uint64_t lastRead_ = 0;
    uint64_t lastPoll_[2] = {};
    bool polled_ = false;
    bool worked_ = false;

    const Instruction* executing_ = nullptr;
    std::unique_ptr<Queues> queues_;
    std::unique_ptr<CoreObserver> observers_[kMaxObservers];
    StateBag& blockState_;
    std::string output_;
    StateBag state_;
    StateBag controlRegisters_;
};

}  // namespace belay::machine
