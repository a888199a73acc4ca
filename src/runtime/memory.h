// Every block of device memory and of page-locked host memory.
#pragma once

#include <cstdint>
#include <optional>

#include <vector>
#include "machine/global_memory.h"
#include "runtime/device.h"
#include "runtime/errors.h"
#include "runtime/moment.h"

namespace belay::check {
class WrittenMemory;
}

namespace belay::runtime {

enum class Location : uint8_t { Device, Host };

struct Block {
    machine::Allocation allocation;
    Location location;
    Device* device;  // null for host memory
    Moment allocatedAt;
    Moment freedAt = kNever;
    machine::CallSite freeSite = 0;
    uint32_t card = 0;

    bool freed() const { return freedAt != kNever; }
};

// `size` is `requested` with its padding. Device memory is the current device's. The result has no tag.
void* allocate(Location location, uint64_t requested, uint64_t size, machine::CallSite site);
// Makes a live block a script's tensor, which findings call by that name and which is never a leak.
void markAsTensor(const void* address, const char* name, std::optional<uint16_t> spareBytes = {});
// The pointer to a block of device memory that a program gets.
void* tagged(void* block);
// False unless a live block of that location starts at the address. The memory stays until earlier work has ended.
bool deallocate(Location location, const void* address, machine::CallSite site);
// Gives back the freed blocks that queued work no longer holds.
void collectFreedBlocks();

// The block that holds the address or that it lies just outside of. It may be a freed one whose memory is still kept.
// A pointer with a tag leads only to the block that it was made for.
std::optional<Block> findBlock(uint64_t pointer);
std::vector<Block> liveBlocks();
// The live device allocation that holds the address.
std::optional<machine::Allocation> findAllocation(const void* address);
// For the checker: the host writes these bytes, which may or may not be device memory.
void noteWritten(const void* address, uint64_t bytes);
// Makes a large write faster. The bytes lie in one block, and hold anything at all until they are written.
void prepareToOverwrite(const void* address, uint64_t bytes);
check::WrittenMemory& writtenMemory();

// Device memory as work sees it that was queued at some moment, however late it runs.
class MemorySnapshot final : public machine::GlobalMemory {
public:
    // An operator may allocate while it runs, so its kernels also see the blocks made up to a later moment.
    // It has the memory of the current card and its peers.
    MemorySnapshot(Moment queuedAt, Moment allocatedBefore);
    std::optional<machine::Allocation> findNear(uint64_t address) const override;

private:
    Moment queuedAt_;
    Moment allocatedBefore_;
    uint32_t cards_;  // a bit for each
};

}  // namespace belay::runtime
