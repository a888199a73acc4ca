// The __gm__ variables of the loaded modules, which are device memory too.
#pragma once

#include <optional>

#include "machine/global_memory.h"

namespace belay::runtime {

std::optional<machine::Allocation> findVariable(uint64_t address);

}  // namespace belay::runtime
