// Launches a lambda as a kernel, as code built by `belay cc` would.
#pragma once

#include "belay/launch_abi.h"

namespace belay::test {

template <typename Body>
void enqueue(void* stream, const Body& body, uint64_t blocks = 1,
             device::KernelType type = device::KernelType::Vector) {
    const auto run = [](const void* arguments) { (*static_cast<const Body*>(arguments))(); };
    device::enqueueKernel({"probe", type, 2201, true}, {blocks, 0, stream}, {{run, run}, new Body(body)},
                          [](const void* arguments) { delete static_cast<const Body*>(arguments); });
}

}  // namespace belay::test
