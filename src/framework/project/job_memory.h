#pragma once

#include "framework/project/launch.h"
#include "runtime/memory.h"
#include "runtime/stream.h"
#include "runtime/undefined_bytes.h"

namespace belay::project {

// Device memory that ends with a job.
class JobMemory {
public:
    JobMemory() = default;
    JobMemory(const JobMemory&) = delete;
    JobMemory& operator=(const JobMemory&) = delete;
    ~JobMemory() {
        for (void* block : blocks_) runtime::deallocate(runtime::Location::Device, block, 0);
    }

    void* allocate(size_t bytes) {
        return blocks_.emplace_back(allocateOnDevice(bytes, runtime::runningTask()->frames[2]));
    }

    // What follows the values is zeros.
    void* upload(const void* values, size_t bytes, size_t capacity = 0) {
        auto* block = static_cast<std::byte*>(allocate(std::max(bytes, capacity)));
        std::fill(std::copy_n(static_cast<const std::byte*>(values), bytes, block), block + std::max(bytes, capacity),
                  std::byte());
        runtime::noteWritten(block, std::max(bytes, capacity));
        return block;
    }

private:
    std::vector<void*> blocks_;
};

}  // namespace belay::project
