// A copy or a fill: its bounds, what the checker is told of it, and the move itself.
#pragma once

#include <optional>

#include "belay/acl/base.h"
#include "runtime/memory.h"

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

    End dst;
    End src;
    uint64_t width;
    uint64_t rows = 1;
    int value = 0;
};

// Both work for the current call.
void performNow(const Transfer& transfer);
void performOn(aclrtStream stream, const Transfer& transfer);

}  // namespace belay::runtime
