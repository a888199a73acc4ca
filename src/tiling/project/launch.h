// Starting a kernel by a plain call, and waiting for it.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "machine/finding.h"
#include "runtime/keyed_launch.h"

namespace belay::project {

// Gives this thread a context on device 0 unless it has one.
void requireDevice();

// Padded as by aclrtMalloc, so that a kernel gets away with no more and no less than on the chip. Null on failure.
void* allocateOnDevice(size_t bytes, machine::CallSite site);

// `call` calls the kernel. Returns what went wrong: a fault, or errors that the checker found.
std::optional<std::string> launchAndWait(uint64_t blocks, uint64_t dynamicUbBytes,
                                         const std::shared_ptr<runtime::LaunchExtras>& extras,
                                         const std::function<void()>& call);

}  // namespace belay::project
