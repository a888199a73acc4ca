// What the library knows of each call on registers.
#pragma once

#include <array>
#include <string_view>

#include "isa/register/lanes.h"
#include "machine/register_step.h"

namespace belay::isa {

// Depends on nothing but the operands and the control registers, and writes only the outputs, so that an observer may
// run it on operands of its own. The lanes of a RegTraitNumTwo operand lie in order here, as they do in memory.
using RegisterRun = void (*)(const RegisterCall& call, Core& core);

// Which bytes of its inputs a byte of the result comes from.
enum class LaneFlow : uint8_t {
    Mixed,        // any
    Lanewise,     // those of the same lane, if it is on
    Selected,     // the same, from the first input where the mask is on and else from the second
    Converted,    // those of the same group of lanes, in types of different widths
    Moved,        // one, which the call copies whatever the values are
    FromLanesOn,  // those of any lane that is on
};

struct RegisterRow {
    const char* api;
    CostClass cost;
    LaneFlow flow;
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
inline const char* apiOf(const RegisterCall& call) { return call.api != nullptr ? call.api : rowOf(call.op).api; }
// For advice in the terms of the API that the call belongs to.
inline const char* spelledLike(const RegisterCall& call, const char* inCpp, const char* builtin, const char* inC) {
    return call.api == nullptr ? inCpp : std::string_view(call.api).starts_with("asc_") ? inC : builtin;
}

// The second output is a mask of carries, or else like the first.
inline uint32_t outputSize(const RegisterCall& call, size_t index) {
    const bool carries = index == 1 && call.op >= RegisterOp::AddCarry && call.op <= RegisterOp::SubC;
    return carries ? sizeof(Mask) : sizeOf(call.dst);
}

// Joins the lanes of each RegTraitNumTwo operand for the run, and parts them again after it.
void runJoined(RegisterRun run, RegisterCall call, Core& core);

// Runs a call that does not touch UB.
inline void carryOut(const RegisterCall& call, Core& core) {
    const RegisterRun run = rowOf(call.op).run;
    ((call.dst.registers | call.src.registers) & 2) != 0 ? runJoined(run, call, core) : run(call, core);
}

}  // namespace belay::isa
