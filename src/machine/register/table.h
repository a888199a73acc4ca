// What the library knows of each call on registers.
#pragma once

#include <array>

#include "machine/register/lanes.h"
#include "machine/register/step.h"

namespace belay::machine {

// Depends on nothing but the operands and the control registers, and writes only the outputs, so that an observer may
// run it on operands of its own. The lanes of a RegTraitNumTwo operand lie in order here, as they do in memory.
using RegisterRun = void (*)(const RegisterCall& call, Core& core);

struct RegisterRow {
    const char* api;
    const char* step;  // its name in the vendor's table of rates
    RegisterStep::Unit unit;
    TypeSet types;  // of the source
    RegisterRun run;
    bool mayMerge = false;
    bool readsDst = false;
    // The refusals that the columns above cannot express.
    void (*check)(const RegisterCall& call, Core& core) = nullptr;
};

inline constexpr size_t kRegisterOps = static_cast<size_t>(RegisterOp::Count);
extern const std::array<RegisterRow, kRegisterOps> kRegisterRows;

inline const RegisterRow& rowOf(RegisterOp op) { return kRegisterRows[static_cast<size_t>(op)]; }

// The second output is a mask of carries, or else like the first.
inline uint32_t outputSize(const RegisterCall& call, size_t index) {
    const bool carries = index == 1 && call.op >= RegisterOp::AddCarry && call.op <= RegisterOp::SubC;
    return carries ? sizeof(Mask) : sizeOf(call.dst);
}

// Runs a call that does not touch UB.
void carryOut(const RegisterCall& call, Core& core);

}  // namespace belay::machine
