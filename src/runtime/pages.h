// The host memory behind one block.
#pragma once

#include <cstdint>
#include <optional>

namespace belay::runtime {

inline constexpr uint64_t kBlockAlignment = 64;

constexpr uint64_t roundUp(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

uint64_t pageSize();

struct Pages {
    enum class Backing : uint8_t {
        Heap,  // no guards
        Guarded,
    };

    Backing backing;
    uint64_t base;  // base to limit is all that was reserved, the guards included
    uint64_t limit;
    uint64_t begin;  // begin to end is what may be touched
    uint64_t end;

    uint64_t bytes() const { return end - begin; }
};

// Between inaccessible guards, while the process has mappings to spare. The contents are zeros.
std::optional<Pages> mapDevicePages(uint64_t bytes);
std::optional<Pages> mapHostPages(uint64_t bytes);
void unmap(const Pages& pages);
void clear(const Pages& pages);

}  // namespace belay::runtime
