// Words for work that the program has left unordered.
#pragma once

#include "runtime/stream_order.h"

namespace belay::runtime {

// The name under which the program's own loads and stores are reported.
inline constexpr const char* kHostCode = "host code";

void reportRace(const check::StreamRace& race);
void reportStarvation(const check::Deed& a, const Gathering& ofA, const check::Deed& b, const Gathering& ofB);

}  // namespace belay::runtime
