// Words for work that the program has left unordered.
#pragma once

#include "runtime/stream_order.h"

namespace belay::runtime {

// The name under which the program's own loads and stores are reported.
inline constexpr const char* kHostCode = "host code";

// A free of a block as small as tiling data, which the work only reads. The driver keeps its page mapped, so the bytes
// stay until they are handed out again.
bool isEarlyFreeOfTiling(const check::StreamRace& race);
// `reuse` is an allocation that may get the bytes of such a free, or 0.
void reportRace(const check::StreamRace& race, machine::CallSite reuse = 0);
void reportStarvation(const check::Deed& a, const Gathering& ofA, const check::Deed& b, const Gathering& ofB);

}  // namespace belay::runtime
