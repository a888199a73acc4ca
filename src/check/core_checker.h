// Feeds the instructions of one core to each part of the checker.
#pragma once

#include "check/scalar_cache.h"
#include "check/scratch_watch.h"
#include "check/undefined_tracker.h"

namespace belay::check {

class ThreadChecker;
class VectorFunctions;

class CoreChecker : public machine::CoreObserver {
public:
    CoreChecker(Checker& checker, machine::Core& core);
    ~CoreChecker() override;

    void queued(const machine::Instruction& instruction) override;
    void observe(const machine::Instruction& instruction, bool wasQueued) override;
    void executed() override { races_.executed(); }
    void paused() override;
    void publish(Pipe pipe, machine::Note& note) override;
    void receive(Pipe pipe, const machine::Note& note) override;
    void overwritten(Space space, Span bytes) override { undefined_.define(space, bytes); }
    void sharedWithBlock(const machine::SharedAccess& access) override;
    void advised(const char* remedy) override;
    void noticed(Finding finding) override;
    void enterVectorFunction() override;
    void step(const machine::RegisterStep& step) override;
    bool canRepeat(uint32_t trace) override;
    void leaveVectorFunction(machine::FunctionRun run) override;
    void enterThreads() override;
    void followThreads(std::span<const machine::ThreadEvent> events) override;
    void leaveThreads() override;
    void finish() override;

    RemoteClock::Pointer publishFrom(Pipe pipe);
    void receiveOn(Pipe pipe, const RemoteClock::Pointer& remote);

private:
    // A scalar access whose effect is known only after it has been made.
    struct Reference {
        Region region;
        Stamp stamp;
        uint64_t before;
        bool addedLine;  // to the unflushed ones
    };

    bool isOrdinary(const machine::Instruction& instruction) const;
    Clock& startWork(const machine::Instruction& instruction, Pipe pipe, bool wasQueued);
    void observeRuns(const machine::Instruction& instruction);
    void observeInFull(const machine::Instruction& instruction, bool wasQueued);
    void observeWork(const machine::Instruction& instruction, bool wasQueued);
    void settleLoads();
    void checkBounds(const Region& region, Span hull);
    void observeScalar(const machine::Instruction& instruction);
    void observeSignal(const Region& region, Stamp stamp);
    void observeFlag(const machine::Instruction& instruction, bool wasQueued);
    void accessByScalar(const Region& region, Stamp stamp, Use use);
    void reportHeldMutexes();
    void release(uint64_t address);
    void acquireAfterRead(uint64_t address);
    void catchUp() {
        if (lagging_) [[unlikely]]
            finishScalarAccess();
    }
    void finishScalarAccess();
    void startUnlessQueued(Pipe pipe);

    Checker& checker_;
    machine::Core& core_;
    CoreId id_;
    Findings findings_;
    Ordering ordering_;
    RaceDetector races_;
    UnflushedStores::OfCore unflushed_;
    ScalarCache cache_;
    UndefinedTracker undefined_;

    ScratchWatch scratch_;
    std::unique_ptr<VectorFunctions> functions_;  // from the first vector function on
    std::unique_ptr<ThreadChecker> threads_;

    uint64_t lastTensorAt_[kSpaceCount] = {};  // the highest that has been used, in each L0 buffer
    bool overdrawn_ = false;                   // some reservation had no room
    bool lagging_ = false;                     // one of the next two is set
    std::optional<Reference> reference_;
    std::optional<uint64_t> signalRead_;
    // The cross-core instruction that is about to publish or receive came from a queue.
    bool crossingFromQueue_ = false;
    // It hands over a lock, which stays within the core.
    bool passingLock_ = false;
    // What was known when the last Mmad or Fixpipe flipped the unit flag, by whether it was the Mmad.
    Clock unitClocks_[2];
    // The last set of each flag that has been used.
    std::vector<std::pair<machine::Flag, Stamp>> lastSets_;
};

}  // namespace belay::check
