// What an operator's launch brings besides the chevrons' configuration.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "belay/launch_abi.h"

namespace belay::runtime {

struct LaunchExtras {
    uint64_t tilingKey = 0;
    uint8_t* systemWorkspace = nullptr;
    std::optional<device::KernelType> type = {};  // in place of the kernel's own
    bool isBatched = false;
    bool reachesHost = false;  // a kernel test's cores run in the host's memory
                               // What TILING_KEY_IS saw, on any core.
    std::atomic<bool> keyDiffered = false;
    std::atomic<bool> keyMatched = false;
};

// While one lives, the kernels that its thread launches get the extras.
class KeyedLaunch {
public:
    explicit KeyedLaunch(std::shared_ptr<LaunchExtras> extras);
    KeyedLaunch(const KeyedLaunch&) = delete;
    KeyedLaunch& operator=(const KeyedLaunch&) = delete;
    ~KeyedLaunch();

private:
    std::shared_ptr<LaunchExtras> outer_;
};

// Cores run later and on other threads, so the extras go into the body. `owner` keeps body.arguments alive.
void attachExtras(device::KernelInfo& kernel, device::KernelBody& body, std::shared_ptr<const void>& owner);

}  // namespace belay::runtime
