#include "belay/tiling/tiling_data.h"

#include <cstdio>

namespace belay::tiling {

void saveRecord(void* buffer, size_t capacity, const void* record, size_t bytes) {
    if (buffer == nullptr || capacity < bytes) {
        std::fprintf(stderr, "belay: SaveToBuffer: the tiling takes %zu bytes, and the buffer has %zu\n", bytes,
                     buffer == nullptr ? 0 : capacity);
        return;
    }
    std::memcpy(buffer, record, bytes);
}

}  // namespace belay::tiling
