// Copies by which cores signal to each other through words of global memory, and which race on purpose.
#pragma once

#include <atomic>
#include "isa/control.h"

namespace belay::isa {

inline std::atomic_ref<int32_t> wordAt(Core& core, const Operand& slot) {
    return std::atomic_ref(*core.at<int32_t>(slot));
}

inline void issueSignal(Core& core, const Operand& slot, int32_t value) {
    static constexpr Operation kStoreWord{
        "copy", CostClass::Move, Flow::Lanewise,
        [](const Instruction& store, Core& on) { wordAt(on, store.region(0)) = store.parameters<int32_t>(); }};
    Instruction instruction(kStoreWord, Pipe::MTE3);
    instruction.signals = true;
    instruction.writes("gmWorkspace", slot, sizeof(value));
    instruction.setParameters(value);
    core.issue(instruction);
}

// What it finds depends on timing, so it leaves zeros.
inline void issuePoll(Core& core, const Operand& scratch, uint64_t scratchBytes, const Operand& workspace,
                      uint64_t bytes) {
    static constexpr Operation kPoll{"copy", CostClass::Move, Flow::Lanewise, [](const Instruction& poll, Core& on) {
                                         std::memset(on.at(poll.region(0)), 0, poll.region(0).run);
                                     }};
    Instruction instruction(kPoll, Pipe::MTE2);
    instruction.signals = true;
    instruction.writes("ubWorkspace", scratch, scratchBytes);
    instruction.reads("gmWorkspace", workspace, bytes).alignedTo(sizeof(int32_t));
    core.issue(instruction);
}

}  // namespace belay::isa
