// A block of SIMT threads while it runs on a core.
#pragma once

#include <cstdlib>
#include <utility>

#include "belay/element_type.h"
#include "machine/core.h"
#include "machine/thread_event.h"

namespace belay::isa {

using device::kWarpSize;
using device::Thread;
using machine::ThreadEvent;

// One lane's part in a vote, a shuffle or a reduction.
struct Offer {
    uint64_t value;  // and then the answer
    uint32_t operand;
    uint8_t width;
    device::WarpOp op;
    ElementType type;
};

// Gives each of the `active` lanes of a warp its answer.
void exchange(Offer* lanes, uint32_t active);

// Returns the bits that it found. `onHost` is aligned.
uint64_t updateAtomically(void* onHost, device::AtomicForm form, uint64_t value, uint64_t compared);

class Threads : public device::ThreadBlock {
public:
    using Start = void (*)(void*, device::ThreadBlock&);

    // What the library knows of the memory behind a window.
    struct Reach : device::Window {
        uint64_t toAddress = 0;
        bool isShared = false;
        Space space = Space::Global;
    };

    // Runs a block of that size to its end.
    static void run(machine::Core& core, const dim3& size, Start start, void* arguments);
    // Faults in scalar code.
    static Threads& on(machine::Core& core) {
        if (device::threadBlock == nullptr) [[unlikely]]
            refuseScalarCode(core);
        return *static_cast<Threads*>(device::threadBlock);
    }

    // For the running thread.

    Offer& offer() { return offers_[running->rank]; }
    void* frame(uint64_t bytes, uint64_t alignment);
    // The current call is that stop.
    void noteStop(uint32_t stop, const char* api);
    // What it has seen while it may be waiting.
    void noteLook(Space space, uint64_t address, uint64_t value);
    void fence(bool reachesOtherBlocks);
    // Whether this is its first store after a fence, which is how a thread signals.
    bool takeFence() { return hasFenced_ && std::exchange(justFenced_[running->rank], 0) != 0; }
    bool hasFenced() const { return hasFenced_; }
    int64_t stackBytes = 0;

    const Reach& reachOf(uint32_t window) const { return reaches_[window]; }
    // The program's own code gets the window only while nobody watches.
    const Reach& open(uint32_t window, const Reach& reach);
    machine::Span frames() const;

    // Only while the core is observed. Whatever the event before it stands for must have happened.
    [[gnu::always_inline]] ThreadEvent& log(ThreadEvent::Kind kind, uint32_t thread) {
        if (logged_ == std::size(log_)) [[unlikely]]
            showLog();
        ThreadEvent& event = log_[logged_++];
        event = {0, 0, core_->site(), 0, static_cast<uint16_t>(thread), false, false, false, kind, Space::Global};
        return event;
    }
    void showLog();
    // So that the next few events go to the observers together.
    void makeRoomInLog() {
        constexpr size_t kMostEventsOfAccess = 3;
        if (logged_ + kMostEventsOfAccess > std::size(log_)) showLog();
    }

private:
    struct Lease;
    struct Stop {
        machine::CallSite site;
        const char* api;
    };
    // What one turn of every warp has done.
    struct Round {
        bool moved = false;
        uint32_t spinning = 0;
        uint64_t signature = 0;  // the same as before if nothing has changed
        uint64_t polled = 0;
        bool pollsGlobal = false;
    };

    [[noreturn]] static void refuseScalarCode(machine::Core& core);
    void begin(machine::Core& core, const dim3& newSize);
    void finish();
    void resume(Thread* warp, uint32_t lanes);
    void logWork(Thread* warp);
    void advance(Thread* warp);
    void wait(const Round& before);
    bool passBarrier();
    void reportMissedBarrier(const Thread& waiting, const Thread& absent);

    machine::Core* core_ = nullptr;
    std::vector<Thread> threads_;  // whole warps
    std::vector<Offer> offers_;
    std::vector<Stop> stops_;
    std::vector<uint8_t> justFenced_;
    bool hasFenced_ = false;
    bool isClean_ = true;  // every thread has ended
    bool hasFrames_ = false;
    std::unique_ptr<std::byte, decltype(&std::free)> frames_ = {nullptr, std::free};
    uint64_t frameCapacity_ = 0;
    Round round_;
    uint64_t futileLooks_ = 0;
    uint64_t turns_ = 0;
    Reach reaches_[device::kWindowCount + 1];
    Reach unkept_;
    std::vector<uint32_t> opened_;
    size_t logged_ = 0;
    ThreadEvent log_[512];
};

}  // namespace belay::isa
