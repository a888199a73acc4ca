// A thread of control on a core. It runs until it ends or has to let others move.
#pragma once

#include <csetjmp>
#include <optional>

#include "belay/thread_block.h"
#include "machine/core.h"
#include "machine/crash.h"
#include "machine/debugger.h"
#include "machine/stack_switch.h"

namespace belay::machine {

class Fiber {
public:
    enum class State : uint8_t {
        Ready,     // has not started, or used up its turn
        Spinning,  // used up its turn polling a value that did not change
        Waiting,
        Stopped,  // by the time limit
        Ended,
    };

    // The stack must outlive it.
    Fiber(Core& core, const Mapping& stack, void (*body)(Core&)) : core_(core), memory_(stack), body_(body) {
        if (isDebugged()) debugged_ = std::make_unique<DebuggedCore>(core);
    }

    // From the thread that the core is pinned to.

    State state() const { return state_; }
    bool canRun() { return state_ == State::Waiting ? (*ready_)() || core_.canPump() : state_ < State::Waiting; }
    bool started() const { return stack_.has_value(); }
    void resume();
    // Ends the core where it stands.
    void cancel();
    // Where the core is stuck: one site for each pipe, the scalar unit last.
    std::vector<Site> waitingSites();
    // The same for a core that may still be able to move.
    std::vector<Site> currentSites();
    Core& core() { return core_; }
    std::optional<Finding>& fault() { return fault_; }

    // From the core itself.

    static Fiber* running() { return Core::running() != nullptr ? Core::running()->fiber_ : nullptr; }
    void yield(State state);
    void wait(const std::function<bool()>& ready, const std::function<std::string()>& awaited);
    [[noreturn]] void fail(Finding fault);
    // At the call that stopAtNextCall meant.
    [[noreturn]] void stop(const char* api);

    // From a signal handler on the core's thread.

    // Once set, it is the core's fault however the core ends.
    std::optional<Crash>& crash() { return crash_; }
    [[noreturn]] void end();
    void stopAtNextCall() { Core::callable_ = nullptr; }
    // Yields in the middle of the kernel's own code.
    void interrupt(const Trace& trace, State state);

private:
    void run();
    [[gnu::noinline]] void leaveInSightOfDebugger();

    Core& core_;
    const Mapping& memory_;
    void (*body_)(Core&);
    State state_ = State::Ready;
    bool cancelled_ = false;
    bool outOfMemory_ = false;
    const std::function<bool()>* ready_ = nullptr;
    const std::function<std::string()>* awaited_ = nullptr;
    std::optional<StackSwitch> stack_;
    device::ThreadBlock* threads_ = nullptr;  // that it was running when it yielded
    // Where the core is suspended, if it did not yield of its own accord.
    std::span<const CallSite> interruptedAt_;
    const char* interruptedIn_ = nullptr;
    // A core is stopped by a jump and not an exception: it may be in a destructor or a signal handler.
    sigjmp_buf exit_;
    std::optional<Crash> crash_;
    std::optional<Finding> fault_;
    std::unique_ptr<DebuggedCore> debugged_;
};

}  // namespace belay::machine
