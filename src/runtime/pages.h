// The host memory behind one block.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace belay::runtime {

inline constexpr uint64_t kBlockAlignment = 64;

constexpr uint64_t roundUp(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

uint64_t pageSize();
// What new device memory is filled with.
unsigned char newByte();

struct Pages {
    enum class Backing : uint8_t {
        Heap,    // no guards
        Zeros,   // the system's, which cost nothing until they are touched
        Filled,  // with poison, at once
        Tiled,   // with private views of one tile of poison, which cost nothing until they are touched
    };

    Backing backing;
    uint64_t base;  // base to limit is all that was reserved, the guards included
    uint64_t limit;
    uint64_t begin;  // begin to end is what may be touched
    uint64_t end;

    uint64_t bytes() const { return end - begin; }
};

// Between inaccessible guards, while the process has mappings to spare. Every byte is newByte().
std::optional<Pages> mapDevicePages(uint64_t bytes);
std::optional<Pages> mapHostPages(uint64_t bytes);
void unmap(const Pages& pages);
void renew(const Pages& pages);
// For bytes that are all about to be written, and that nobody reads until then. Tiles among them give way to huge
// pages, which are several times as fast to touch. `replaced` remembers which have.
void replaceTiles(const Pages& pages, uint64_t begin, uint64_t end, std::vector<bool>& replaced);

}  // namespace belay::runtime
