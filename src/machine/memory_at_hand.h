#pragma once

#include "machine/core_memory.h"

namespace belay::machine {

// While one lives, its thread keeps the memory of an ended block for its next one. That takes no lock, which threads
// with short blocks would queue for.
class MemoryAtHand {
public:
    MemoryAtHand();
    MemoryAtHand(const MemoryAtHand&) = delete;
    MemoryAtHand& operator=(const MemoryAtHand&) = delete;
    ~MemoryAtHand();

private:
    friend class CoreMemory;

    MemoryAtHand* outer_;
    std::unique_ptr<CoreMemory> kept_[3];  // as many as a block has cores
};

}  // namespace belay::machine
