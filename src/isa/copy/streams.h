// The chip copies one tile while it works on another, and the host would wait for each in turn. So this notices a core
// that walks through large allocations at steady strides, and spreads the fetching of its next tiles over its copies.
#pragma once

#include <optional>

#include "isa/control.h"
#include "numeric/stream_copy.h"

namespace belay::isa {

// For a copy of `bytes` at this address of global memory, which has not been checked yet. Nothing if a plain copy will
// do.
std::optional<numeric::StreamPlan> followStream(Core& core, uint64_t address, uint64_t bytes, Access access);

}  // namespace belay::isa
