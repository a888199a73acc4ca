// One order over allocations, frees and queued work, whichever threads made them.
#pragma once

#include <atomic>
#include <cstdint>

namespace belay::runtime {

using Moment = uint64_t;

inline constexpr Moment kNever = UINT64_MAX;

// Greater than every moment before it, and never 0.
inline Moment nextMoment() {
    static std::atomic<Moment> last = 0;
    return ++last;
}

}  // namespace belay::runtime
