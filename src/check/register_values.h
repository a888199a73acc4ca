// Follows never-written bytes through the registers of a vector function.
//
// A register that depends on such bytes has a twin, which differs from it in the bits that are undefined. Each call on
// it is also run with other values in those bits, so the checker need not know what calls do, and what a mask drops is
// dropped exactly.
#pragma once

#include "check/undefined_tracker.h"
#include "isa/register/transfer.h"

namespace belay::check {

class RegisterValues {
public:
    RegisterValues(machine::Core& core, UndefinedTracker& undefined) : core_(core), undefined_(undefined) {}

    // Each of these comes before the call runs.
    void followCall(const isa::RegisterCall& call);
    void followLoad(const isa::Transfer& transfer, Span hull);
    void followStore(const isa::Transfer& transfer, Span hull);
    void forgetAll() { twins_.clear(); }

private:
    // One register or mask. Assignment is plain C++ and goes unseen, so a twin lasts only while `value` does.
    struct Twin {
        const void* at;
        std::byte value[isa::kRegisterBytes];
        std::byte twin[isa::kRegisterBytes];
    };

    class Outputs;

    // The operand itself if it is wholly defined, and otherwise `room` with its twin.
    const void* twinOf(const void* operand, uint32_t bytes, isa::Scratch& room) const;
    void forget(const isa::RegisterCall& call);
    void keep(const isa::RegisterCall& call, const Outputs& outputs);

    machine::Core& core_;
    UndefinedTracker& undefined_;

    std::vector<Twin> twins_;
};

}  // namespace belay::check
