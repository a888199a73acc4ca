// The chips of one architecture in the process. A program sees each card as a device.
#pragma once

#include <atomic>

#include "belay/acl/base.h"
#include "chip/cards.h"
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
    struct Card {
        // With its streams. These two are guarded by the mutex of the contexts.
        aclrtContext defaultContext = nullptr;
        uint64_t references = 0;
        std::atomic<uint32_t> peers = 0;  // a bit for each other card whose memory it reaches
    };
    Card cards[chip::kMostCards];
};

}  // namespace belay::runtime
