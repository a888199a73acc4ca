// One order over the work of all streams and the host's calls. What counts is what the program waited for, and never
// what happened to finish first.
#pragma once

#include "check/stream_history.h"

namespace belay::runtime {

using check::SharedKnowledge;
using check::Viewpoint;

// A stream's part in the order.
class StreamPlace {
public:
    StreamPlace();
    StreamPlace(const StreamPlace&) = delete;
    StreamPlace& operator=(const StreamPlace&) = delete;
    ~StreamPlace();

    // The three steps of a task. The first returns what the host knows, for the second.
    Viewpoint noteQueued() noexcept;
    void noteStarted(const Viewpoint& host);
    void noteFinished(uint64_t ticket) noexcept;
    // The first step for a part of other work, which the host queued earlier.
    void noteQueuedWith(const Viewpoint& host) noexcept;
    // For a forked child.
    void dropUnfinished() noexcept { unfinished_ = 0; }

    // What is known once the tasks that have run so far have finished.
    SharedKnowledge tell();
    // From a task that has waited for an event.
    void learn(const SharedKnowledge& knowledge);
    // The program has waited for the tasks that have run so far.
    void tellHost() noexcept;
    void noteClosed() noexcept;

    // In microseconds: when the work that it has waited for ends, by the timing model.
    double predictedTime() const;
    void reach(double microseconds);

    std::shared_ptr<const check::Timeline> timeline() const { return timeline_; }

private:
    friend class Order;

    std::shared_ptr<check::Timeline> timeline_;
    SharedKnowledge known_;
    Viewpoint host_;  // at most what the host knew when it queued any unfinished task
    uint64_t finished_ = 0;
    uint64_t unfinished_ = 0;
};

void teachHost(const SharedKnowledge& knowledge) noexcept;

// Who asks for some work.
struct Caller {
    const char* api;
    std::vector<machine::CallSite> frames;
    const char* kernel = nullptr;
    bool frees = false;
};

// Reports what nothing orders against these uses. They are those of the running task, or else the host's.
void noteUses(Caller caller, std::vector<check::Footprint> footprints);

// Reports the small blocks that were freed too early and whose work the host has still not waited for.
void noteAllocation(machine::CallSite site);

// A launch whose cores all wait for one another.
struct Gathering {
    machine::Site site;
    uint32_t cores[2];     // by kind
    uint32_t capacity[2];  // the chip's
    bool isBatched;
};

// From the launch's task. Warns if the launch and one on another stream may each get only some of their cores.
void noteGathering(Caller launch, Gathering gathering);

void forgetUsesOf(const machine::Allocation& allocation);
void forgetUses();

}  // namespace belay::runtime
