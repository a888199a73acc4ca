#pragma once

#include "belay/ascendc/operand.h"

namespace belay::machine {

// The DEQSCALE register: a half, or a packed scale and offset, or the number of the UB block where 16 of those lie.
struct DeqScale {
    uint64_t bits = Half(1).bits;
    device::Owner tableOwner = {};
    bool tableIsTensor = false;
    // The half by which int32_t is scaled. Where InitSocState resets it, it is kept apart from the others.
    uint16_t factor = Half(1).bits;
};

}  // namespace belay::machine
