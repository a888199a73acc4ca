// Which of the host's memory a global pointer of a kernel may lead to.
#pragma once

#include "api/entry.h"

namespace belay::api {

inline constexpr uint64_t kNullPageBytes = 4096;

// Its stack and __BLOCK_LOCAL__ variables, and the constants and __gm__ variables that a card would hold with its code.
// False for the host's data.
bool isKernelsOwn(Core& core, uint64_t address);

}  // namespace belay::api
