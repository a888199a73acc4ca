// Checks the SIMT threads of one core: against each other, and as work of V against other pipes and cores.
#pragma once

#include <deque>

#include "check/threads/thread_races.h"
#include "check/threads/undefined_reads.h"

namespace belay::check {

class Checker;
class CoreChecker;
class ScalarCache;

class ThreadChecker {
public:
    struct Parts {
        Checker& checker;
        CoreChecker& owner;
        machine::Core& core;
        Ordering& ordering;
        RaceDetector& races;
        ScalarCache& cache;
        Findings& findings;
    };

    ThreadChecker(const Parts& parts, UndefinedTracker& undefined)
        : parts_(parts), undefined_(parts.core, undefined, parts.findings) {}

    void enter();
    void follow(std::span<const ThreadEvent> events);
    void leave();

private:
    // A place in the program.
    struct alignas(64) Source {
        CallSite site = 0;
        size_t run = 0;  // that its next access may extend, if it is still there
        UndefinedReads::Cursor global;
    };
    // Towards other cores.
    struct Warp {
        RemoteClock::Pointer known;
        std::deque<std::pair<ThreadRun, RemoteClock::Pointer>> unshown;
        std::optional<WarpClock> fenced;
    };

    void access(const ThreadEvent& event);
    Source& sourceAt(CallSite site);
    void aim(Source& source, const ThreadEvent& event);
    void begin(Source& source, const ThreadEvent& event);
    uint64_t digestOf(const ThreadEvent& event);
    void order(const ThreadEvent& event);
    void release(uint32_t warp, uint64_t address);
    void acquire(uint32_t warp, uint64_t address);
    void sortByWarp();
    void showAll();
    void show(const ThreadRun& run, const RemoteClock::Pointer& known);
    void judge();
    void report(const ThreadRace& race);
    void endPhase();

    Parts parts_;
    UndefinedReads undefined_;
    WarpOrder order_;
    dim3 blockSize_;
    std::deque<Source> sources_;
    std::array<Source*, 64> recentSources_ = {};
    std::vector<ThreadRun> runs_;
    size_t closed_ = 0;  // those before this have been shown, or sorted by warp
    size_t mostRuns_ = 0;
    std::vector<Warp> warps_;  // from the first signal on
    bool hasFenced_ = false;   // before the last barrier
    uint64_t unknownValues_ = 0;
    // What is shown together shares an epoch.
    Clock clock_;
    Epoch epoch_ = 0;
};

}  // namespace belay::check
