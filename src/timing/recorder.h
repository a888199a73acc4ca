// Follows one core and writes its tape.
#pragma once

#include <atomic>
#include <deque>

#include "machine/core.h"
#include "timing/call_table.h"
#include "timing/costs.h"
#include "timing/own_clock.h"
#include "timing/signals.h"
#include "timing/thread_block.h"
#include "timing/vector_function.h"

namespace belay::timing {

// What the recorders of one launch share.
struct Recording {
    uint64_t mostOps;
    double clockMhz;
    SignalList signals = {};
    // Counted in batches.
    std::atomic<uint64_t> ops = 0;
    std::atomic<uint32_t> coresEnded = 0;

    bool overflowed() const { return ops > mostOps; }
};

inline const machine::Region* firstIn(const machine::Instruction& instruction, bool global) {
    for (const machine::Region& region : instruction.regions()) {
        if ((region.space == Space::Global) == global && region.run != 0) return &region;
    }
    return nullptr;
}

class Recorder : public machine::CoreObserver {
public:
    Recorder(machine::Core& core, Tape& tape, Recording& recording);

    void queued(const machine::Instruction& instruction) override;
    void observe(const machine::Instruction& instruction, bool wasQueued) override;
    void paused() override { takeScalarCode(); }
    void sharedWithBlock(const machine::SharedAccess& access) override;
    void publish(Pipe pipe, machine::Note& note) override;
    void receive(Pipe pipe, const machine::Note& note) override;
    void enterVectorFunction() override;
    void step(const machine::RegisterStep& step) override;
    void leaveVectorFunction(machine::FunctionRun run) override;
    bool canRepeat(uint32_t /*trace*/) override { return true; }
    void enterThreads() override;
    void followThreads(std::span<const machine::ThreadEvent> events) override { threads_->follow(events); }
    void leaveThreads() override;
    std::optional<uint64_t> cycle() override;
    void finish() override;

private:
    // What the recorder keeps beside each Call of the tape.
    struct CallState {
        std::optional<chip::VectorRate> rate = {};
        // A loop mostly repeats its operands, and so its cost.
        std::array<uint64_t, 3> lastOperands = {};
        Cost lastCost = {};
        uint64_t firstBuffer = ~uint64_t{0};
    };
    struct Flip {
        machine::Span bytes;
        uint32_t number;
    };

    uint32_t callOf(const CallKey& key, const char* api);
    Op& append(Op::Kind kind, Pipe pipe, uint32_t call);
    Op* record(const machine::Instruction& instruction);
    const Cost& costAt(uint32_t call, const machine::Instruction& instruction);
    void account(const Cost& cost, Pipe pipe, uint32_t call);
    void fuseWithRoutine(Cost& cost);
    Op& recordWork(const machine::Instruction& instruction, uint32_t call);
    void noteBuffers(const machine::Instruction& instruction, uint32_t call);
    const Transfer* recordTransfers(const machine::Instruction& instruction, uint32_t call);
    uint64_t deviceAddressOf(uint64_t address);
    uint16_t numberOf(const machine::Flag& flag);
    void followUnitFlag(const machine::Instruction& instruction, Op& op);
    Op& meetingOp(Pipe pipe);

    // The scalar unit's own work, in scalar_unit.cpp.
    void takeScalarCode();
    void spendLead(uint32_t call);
    void flushScalarWork();
    bool isRepeatedLook(const machine::Instruction& instruction);
    void recordScalar(const machine::Instruction& instruction, uint32_t call);
    void recordGlobalAccess(const machine::Instruction& instruction, const machine::Region& region, uint32_t call);
    void signalAt(uint64_t address, Pipe pipe, uint32_t call);
    void concludeLook();

    machine::Core& core_;
    Tape& tape_;
    Recording& recording_;
    const chip::Timing& timing_;
    uint64_t countedOps_ = 0;
    bool stopped_ = false;

    CallTable calls_;
    std::vector<CallState> callStates_;
    uint16_t flagNumbers_[kPipeCount][kPipeCount][machine::kFlagSlots] = {};  // from 1

    // Work of the scalar unit that is not on the tape yet: accesses, and the code that has run since the last one.
    double scalarCycles_ = 0;
    uint32_t scalarCall_ = 0;
    double lead_ = 0;
    machine::CallSite scalarLoop_ = 0;
    bool fetchesCode_;  // a later block finds it in its core's cache
    std::vector<uint64_t> cachedLines_;

    // A core that waits for another looks at the same bytes again and again.
    struct Look {
        machine::Span bytes;
        Pipe pipe;
        uint32_t call;
    };
    std::optional<Look> look_;  // the latest, until the core goes on
    uint64_t lastPolled_ = 0;
    uint64_t lastStored_ = 0;  // a line, until its flush or the next instruction of a pipe
    bool hasFlushed_ = false;  // since the last scalar access to global memory

    std::array<machine::Allocation, 8> allocations_ = {};
    size_t nextAllocation_ = 0;

    std::deque<Op*> queued_[kPipeCount];
    Op* meeting_ = nullptr;  // the instruction between cores that is running
    std::vector<Flip> flips_[2];
    uint32_t flipCounts_[2] = {};

    std::unique_ptr<VectorFunction> function_;
    std::vector<std::pair<machine::CallSite, Cost>> traces_;
    uint64_t lastRoutine_ = 0;
    uint32_t functionDepth_ = 0;
    machine::CallSite functionSite_ = 0;
    std::unique_ptr<ThreadBlockCost> threads_;
    std::unique_ptr<OwnClock> clock_;
};

}  // namespace belay::timing
