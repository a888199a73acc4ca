// As on a card, host code cannot follow a pointer from aclrtMalloc. It is the host's address of the memory, with a tag
// in bits that no address has. The tag also tells the pointers of one allocation from those of the next at that place.
#pragma once

#include <cstdint>

#include "belay/inline.h"

namespace belay::device {

inline constexpr int kTagShift = 48;
inline constexpr uint64_t kHighestTag = 127;

BELAY_ANYWHERE constexpr uint64_t withoutTag(uint64_t pointer) { return pointer & ~(kHighestTag << kTagShift); }
// 0 for memory that the host may use.
BELAY_ANYWHERE constexpr uint8_t tagOf(uint64_t pointer) { return (pointer >> kTagShift) & kHighestTag; }

template <typename T>
BELAY_ANYWHERE T* withoutTag(T* pointer) {
    return reinterpret_cast<T*>(withoutTag(reinterpret_cast<uint64_t>(pointer)));
}

}  // namespace belay::device
