#include "chip/thread_timing.h"

namespace belay::chip {
namespace {

constexpr Figure fittedToAll(double value) { return {value, Basis::Fitted, "all published task times"}; }

}  // namespace

constinit const ThreadTiming kThreadTiming = {
    .start = fittedToAll(100),
    .instruction = fittedToAll(0.97),
    .barrier = fittedToAll(45),
    .latency = fittedToAll(810),
    .access = fittedToAll(2.8),
    .request = fittedToAll(2.5),
    .conflict = fittedToAll(1.04),
    .atomicInUb = fittedToAll(1.4),
    .atomicInGlobal = fittedToAll(130),
    .atomicInGlobalWithResult = fittedToAll(320),
};

}  // namespace belay::chip
