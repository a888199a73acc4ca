#pragma once

namespace belay::machine {

// Bits of CTRL.
struct Hf32Register {
    bool enabled = false;
    bool tiesTowardZero = false;
};

}  // namespace belay::machine
