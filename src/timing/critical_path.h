// The chain of work that decides when a launch ends. Each step of a replay names the one that it last waited for.
#pragma once

#include <vector>

#include "timing/profile.h"

namespace belay::timing {

// A time, and the step that was running up to it. Step 0 is none.
struct Moment {
    double time = 0;
    uint32_t step = 0;
};

inline Moment later(const Moment& a, const Moment& b) { return b.time > a.time ? b : a; }

class CriticalPath {
public:
    static constexpr size_t kMostSteps = size_t{1} << 22;

    enum class Doing : uint8_t {
        Work,
        Lead,      // the scalar code before the call
        Accesses,  // scalar accesses, of which several calls share one op
        Start,     // of a block
        Unknown,   // the core has used up its steps
    };

    uint32_t add(const Moment& start, Doing doing, uint32_t call) {
        steps_.push_back({start.time, start.step, call, doing});
        return static_cast<uint32_t>(steps_.size());
    }

    // Shares the time up to `end` among the calls.
    void follow(Moment end, std::vector<Call>& calls) const;

private:
    struct Step {
        double start;
        uint32_t before;
        uint32_t call : 24;
        Doing doing : 8;
    };

    std::vector<Step> steps_;
};

}  // namespace belay::timing
