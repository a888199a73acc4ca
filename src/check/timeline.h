// Happens-before between streams and the host. A stream is a timeline of numbered tasks, and so are the host's calls.
#pragma once

#include <cstdint>
#include <map>
#include <memory>

namespace belay::check {

// The last task of each timeline, by its id, that is known to have finished.
using Knowledge = std::map<uint64_t, uint64_t>;
using SharedKnowledge = std::shared_ptr<const Knowledge>;

struct Timeline {
    static constexpr uint64_t kOpen = UINT64_MAX;

    uint64_t id = 0;
    // The last task whose end anyone else can have learnt of. Later ones are all known or all unknown.
    uint64_t lastTold = 0;
    // The host's step at which it was waited for and destroyed. Nobody has to remember it after that.
    uint64_t closedAt = kOpen;
};

// What a task knows when it starts, or the host at a call.
struct Viewpoint {
    SharedKnowledge streams;
    // The host's step advances whenever it queues a task.
    uint64_t hostStep = 0;

    bool knows(const Timeline& timeline, uint64_t task) const {
        if (timeline.id == 0) return task <= hostStep;
        if (timeline.closedAt <= hostStep) return true;
        const auto found = streams ? streams->find(timeline.id) : Knowledge::const_iterator();
        return streams && found != streams->end() && found->second >= task;
    }
};

}  // namespace belay::check
