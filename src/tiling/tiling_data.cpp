#include "belay/tiling/tiling_data.h"

#include <cstdio>

namespace belay::tiling {
namespace {

struct Mirror {
    const void* record;
    size_t bytes;
    void* buffer;
};

thread_local std::vector<Mirror> mirrors;

}  // namespace

void mirrorRecord(const void* record, size_t bytes, void* buffer) {
    std::erase_if(mirrors, [&](const Mirror& mirror) { return mirror.record == record; });
    if (buffer != nullptr) mirrors.push_back({record, bytes, buffer});
    noteChangeOf(record);
}

void noteChangeOf(const void* record) {
    for (const Mirror& mirror : mirrors) {
        if (reinterpret_cast<uintptr_t>(record) - reinterpret_cast<uintptr_t>(mirror.record) < mirror.bytes)
            std::memcpy(mirror.buffer, mirror.record, mirror.bytes);
    }
}

void forgetMirrors() { mirrors.clear(); }

void saveRecord(void* buffer, size_t capacity, const void* record, size_t bytes) {
    if (buffer == nullptr || capacity < bytes) {
        std::fprintf(stderr, "belay: SaveToBuffer: the tiling takes %zu bytes, and the buffer has %zu\n", bytes,
                     buffer == nullptr ? 0 : capacity);
        return;
    }
    std::memcpy(buffer, record, bytes);
}

}  // namespace belay::tiling
