// Which device memory has been written since it was allocated, by the host, an operator or any launch.
//
// New memory is zeros, as the chip's usually is, but nothing promises that. Stores through raw pointers are not seen,
// so a block counts as unwritten only while it is also still zero.
#pragma once

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <unordered_map>

#include "check/shape.h"
#include "machine/global_memory.h"

namespace belay::check {

// One allocation, in 32-byte blocks: a write to any byte counts for the whole block. Thread-safe.
class WrittenBlocks {
public:
    explicit WrittenBlocks(const machine::Allocation& allocation);

    void mark(Span bytes);
    void markRegion(const Region& region);

    bool holdsUnwritten(const Region& region, Span hull) const;
    Overlap unwrittenIn(const Region& region) const;
    // One bit for each of the 64 bytes at an aligned address, of which `wanted` must lie in the allocation.
    uint64_t unwrittenBytes(uint64_t address, uint64_t wanted) const;

private:
    bool allMarked(Span bytes) const;
    bool isUnwritten(uint64_t address) const;

    machine::Allocation allocation_;
    std::atomic<bool> complete_ = false;
    // From calloc, so that the bits of a huge allocation cost nothing until they are used.
    std::unique_ptr<uint64_t[], decltype(&std::free)> words_;
};

class WrittenMemory {
public:
    std::shared_ptr<WrittenBlocks> of(const machine::Allocation& allocation);
    void forget(const machine::Allocation& allocation);

private:
    std::mutex mutex_;
    std::unordered_map<uint64_t, std::shared_ptr<WrittenBlocks>> byId_;
};

}  // namespace belay::check
