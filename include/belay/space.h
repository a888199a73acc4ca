#pragma once

#include <cstddef>
#include <cstdint>

namespace belay {

// An address space. Every on-chip buffer has its own, starting at 0.
enum class Space : uint8_t { Global, UB, L1, L0A, L0B, L0C, Bias, Fixpipe, L0AMx, L0BMx };

inline constexpr size_t kSpaceCount = 10;

constexpr size_t indexOf(Space space) { return static_cast<size_t>(space); }

constexpr const char* nameOf(Space space) {
    constexpr const char* kNames[kSpaceCount] = {
        "global memory", "UB", "L1", "L0A", "L0B", "L0C", "the bias table", "the fixpipe buffer", "L0A_MX", "L0B_MX"};
    return kNames[indexOf(space)];
}

}  // namespace belay
