// The chip's flag unit. When every core of a group has set a flag, a counter goes up on each core that it leads to.
#pragma once

#include "isa/control.h"

namespace belay::isa {

enum CrossCoreMode : uint8_t { kAllOfOneKind = 0, kVectorPair = 1, kCubeAndVectors = 2, kCubeAndOneVector = 4 };

struct CrossCoreFlag {
    uint8_t mode;
    uint8_t id;
};

void issueCrossCore(Core& core, bool sets, Pipe pipe, CrossCoreFlag flag);

CrossCoreFlag checkedFlag(Core& core, uint32_t mode, uint32_t id);

// The flags below this one belong to the library on this core. Core state.
struct LibraryFlags {
    uint32_t end = 0;
};

}  // namespace belay::isa
