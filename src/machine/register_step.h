// One instruction inside a vector function, as observers see it.
#pragma once

#include "machine/instruction.h"

namespace belay::device {
struct RegisterCall;
}

namespace belay::machine {

struct RegisterStep {
    enum class Unit : uint8_t { Load, Store, Arithmetic, Mask, Barrier };

    CostClass cost;
    Unit unit;
    ElementType type;        // of the result
    ElementType sourceType;  // of the first input
    uint8_t registers;       // that one operand takes: 1, or 2 for wide lanes and for pairs
    // Registers of any kind, told apart by their host addresses. Unused entries are null.
    const void* outputs[2];
    const void* inputs[5];
    CallSite site;
    // Its modes and operands in full. Null for a step that computes nothing.
    const device::RegisterCall* call = nullptr;
    // What its mask held, since a step may be shown after it has run. Null if it has none.
    const void* mask = nullptr;
};

}  // namespace belay::machine
