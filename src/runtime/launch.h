// For launches that come by another way than the chevrons.
#pragma once

#include "belay/launch_abi.h"
#include "runtime/call_site.h"

namespace belay::runtime {

// Refuses counts of blocks and threads that the kernel cannot have.
void checkLaunchShape(uint32_t maxThreads, const device::LaunchConfig& config);

// Queues the kernel or, from a task, runs it as a step of that task.
void launchCompiled(const device::CompiledKernel& kernel, const device::LaunchConfig& config,
                    const void* const* arguments, const Frames& frames);

}  // namespace belay::runtime
