// For clangd, which reads Ascend C without Belay's plugin. It comes before language.h.
#pragma once

#define __BELAY_EDITOR__

// Its operators are declared for the host and for the device already.
#include <new>

// Any function may then be called from a kernel.
#pragma clang force_cuda_host_device begin

namespace belay::device {
struct AnyLaunchArgument {
    AnyLaunchArgument() = default;
    template <typename T>
    AnyLaunchArgument(const T&) {}
};
}  // namespace belay::device

// What clang makes of the chevrons.
int __hipPushCallConfiguration(belay::device::AnyLaunchArgument blocks, belay::device::AnyLaunchArgument second = {},
                               belay::device::AnyLaunchArgument third = {},
                               belay::device::AnyLaunchArgument fourth = {});

// The plugin finds these names where the program has none of its own.
namespace belay::built_in {}
using namespace belay::built_in;
