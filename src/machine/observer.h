// How the checker and the timing model follow a launch.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "machine/instruction.h"

namespace belay::machine {

struct RegisterStep;
struct ThreadEvent;

// What one observer leaves at a point where cores meet, for itself to pick up on another core.
using Note = std::shared_ptr<void>;

// One passing of control between cores. Whoever owns it keeps cores on other threads from using it at the same time.
struct Handoff {
    std::vector<Note> notes;  // by observer
};

struct FunctionRun {
    std::optional<uint32_t> trace;  // a small number for its steps, if they may come again
    bool isRepeat = false;          // none of them was shown
};

// A scalar access to memory that only the cores of one block share.
struct SharedAccess {
    const char* memory;
    Span bytes;
    bool writes;
    bool isVolatile;
};

// A NaN or an infinity that scalar code has computed or, with no operands, loaded.
struct ScalarResult {
    const char* what;
    double value;
    std::span<const double> operands;
    bool isOfThread;
};

// Follows one core, on that core's thread.
class CoreObserver {
public:
    virtual ~CoreObserver() = default;

    // The instruction was issued behind a blocked one. It will be seen by `observe` later, in its pipe's order.
    virtual void queued(const Instruction&) {}
    // The instruction is within bounds and about to run.
    virtual void observe(const Instruction&, bool wasQueued) = 0;
    // The instruction that `observe` saw last has run. Not called for brief work, which stays within the core's own
    // buffers.
    virtual void executed() {}
    // The core has left its thread, until its next turn or for good.
    virtual void paused() {}
    // All earlier work of the pipe comes before whatever follows a `receive` of the same note.
    virtual void publish(Pipe, Note&) {}
    virtual void receive(Pipe, const Note&) {}
    // These bytes have been written in a way that no instruction shows.
    virtual void overwritten(Space, Span) {}
    virtual void sharedWithBlock(const SharedAccess&) {}
    // Only from code that was built to tell.
    virtual void computedNotFinite(const ScalarResult&) {}
    // What the current call sets going on another core is ordered by this remedy, in which {0} is its line and {1}
    // another.
    virtual void advised(const char* /*remedy*/) {}
    // A misuse that the machine itself noticed and that does not end the launch.
    virtual void noticed(Finding) {}
    // A vector function is one piece of work for the V pipe. Between these two calls come its steps, in program order;
    // one that touches UB follows the `observe` of its Instruction.
    virtual void enterVectorFunction() {}
    virtual void step(const RegisterStep&) {}
    virtual void leaveVectorFunction(FunctionRun) {}
    // A loop over tiles runs the same steps on the same bytes again. If every observer can do without them, having
    // seen that trace before, they are not shown for as long as the function follows it.
    virtual bool canRepeat(uint32_t /*trace*/) { return false; }
    // A block of threads is one piece of work for V too. What they do comes in batches, in the order in which it ran.
    virtual void enterThreads() {}
    virtual void followThreads(std::span<const ThreadEvent>) {}
    virtual void leaveThreads() {}
    // The cycle that the scalar unit has reached, from an observer that keeps time.
    virtual std::optional<uint64_t> cycle() { return std::nullopt; }
    // The kernel returned and the pipes have drained. Not called for a core that a fault stopped.
    virtual void finish() {}
};

// Follows one launch.
class Observer {
public:
    virtual ~Observer() = default;
    // Called as each core starts, possibly from several threads at once.
    virtual std::unique_ptr<CoreObserver> attach(Core& core) = 0;
};

}  // namespace belay::machine
