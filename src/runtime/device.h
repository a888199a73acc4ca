// One chip of the process.
#pragma once

#include <atomic>

#include "belay/acl/base.h"
#include "chip/chip.h"

namespace belay::runtime {

struct Device {
    uint64_t bytesTotal() const {
        constexpr uint64_t kUnpublished = uint64_t{64} << 30;
        return soc->hbmBytes != 0 ? soc->hbmBytes : kUnpublished;
    }

    const chip::Soc* soc = nullptr;
    // Its blocks lie in the process's one address space.
    std::atomic<uint64_t> bytesInUse = 0;
    // With its streams. These two are guarded by the mutex of the contexts.
    aclrtContext defaultContext = nullptr;
    uint64_t references = 0;
};

}  // namespace belay::runtime
