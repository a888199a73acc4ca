// A copy or a fill: its bounds, what the checker is told of it, and the move itself.
#pragma once

#include <optional>

#include "belay/acl/base.h"
#include "runtime/memory.h"
#include "runtime/pinned_guards.h"
#include "runtime/stream.h"

namespace belay::runtime {

struct Transfer {
    struct End {
        uint64_t address = 0;  // 0 for the source of a fill
        uint64_t pitch = 0;
        std::optional<Block> block = {};  // empty for the program's own memory

        bool isIn(Location location) const { return block && block->location == location; }
    };

    // Refuses bytes that are not all in one live block or in the program's own memory.
    static End locate(const char* verb, const void* pointer, uint64_t width, uint64_t rows, uint64_t pitch);

    // The same for an argument of that name, which must be device memory.
    static End locateOnDevice(const char* name, const void* pointer, uint64_t bytes);

    End dst;
    End src;
    uint64_t width;
    uint64_t rows = 1;
    int value = 0;
};

// Both work for the current call.
void performNow(const Transfer& transfer);
void performOn(aclrtStream stream, const Transfer& transfer);
// For the running task, which was made some time before it was queued. A block that is gone by then is a fault.
void performKept(const Transfer& transfer);

// What protects the page-locked side while the stream has the transfer, if there is one.
std::optional<Guard> guardFor(const Transfer& transfer, const Stream& stream);

}  // namespace belay::runtime
