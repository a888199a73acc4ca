// The vendor's sizes of temporary buffer for the softmax family.
#pragma once

#include "library/rows/room.h"

namespace belay::library::rows {

struct SoftmaxSize {
    uint64_t rows;
    uint64_t columns;
    uint32_t typeSize;
    uint32_t perBlock;  // elements in a block of sums or maxima
};

// The floats that each row of a band takes, which is what tilings go by on both chips.
uint64_t softmaxRowFloats(const SoftmaxSize& size);
uint64_t flashRowFloats(const SoftmaxSize& size, bool continues);
uint64_t flashV2RowFloats(const SoftmaxSize& size, bool basicBlocks);
uint64_t flashV3RowFloats(const SoftmaxSize& size);
uint64_t softmaxGradRowFloats(const SoftmaxSize& size, bool frontOnly);

Room softmaxRoom(chip::Arch arch, const SoftmaxSize& size);
Room flashRoom(chip::Arch arch, const SoftmaxSize& size, bool continues);
Room flashV2Room(chip::Arch arch, const SoftmaxSize& size, bool continues, bool basicBlocks, bool packed);
Room flashV3Room(chip::Arch arch, const SoftmaxSize& size, bool continues);
Room softmaxGradRoom(chip::Arch arch, const SoftmaxSize& size, bool frontOnly);

}  // namespace belay::library::rows
