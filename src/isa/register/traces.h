// The steps that the vector functions of a core have taken, so that observers need not see them again.
//
// Traces form a tree. A function follows one for as long as its steps match, and then a branch. Its steps are held
// back while every observer can repeat the trace, and are shown late if it turns out to take a new way.
#pragma once

#include <unordered_map>
#include "isa/register/table.h"
#include "isa/vector/cast_scalar.h"

namespace belay::isa {

// The one run of UB that a step moves, if any.
struct TracedRun {
    uint64_t address = 0;
    uint32_t bytes = 0;
    bool fromRegister = false;  // a store of the register as it is
};

struct TracedStep {
    RegisterCall call;
    Mask mask;
    CallSite site;
    TracedRun run;

    // Observers make no use of the scalar.
    [[gnu::always_inline]] bool matches(const RegisterCall& other, CallSite otherSite,
                                        const TracedRun& otherRun) const {
        return site == otherSite && run.address == otherRun.address && run.bytes == otherRun.bytes &&
               loadElement<uint64_t>(&call, 0) == formOf(other) && call.out[0] == other.out[0] &&
               call.out[1] == other.out[1] && call.in[0] == other.in[0] && call.in[1] == other.in[1] &&
               call.carry == other.carry && call.mask == other.mask &&
               (call.mask == nullptr || std::memcmp(&mask, other.mask, sizeof(mask)) == 0);
    }
};

class Traces {
public:
    void begin(Core& core);
    // Whether to hold the step back from the observers.
    [[gnu::always_inline]] bool holdsBack(Core& core, const RegisterCall& call, const TracedRun& run = {}) {
        if (next_ == end_ || !next_->matches(call, core.site(), run)) [[unlikely]]
            return branch(core, &call, run);
        ++next_;
        return holding_;
    }
    // For a step that a trace cannot hold, or any other instruction. All of the function is shown.
    void abandon(Core& core);
    FunctionRun end(Core& core);

    // How many vector functions are open. Counted only for observers.
    uint32_t depth = 0;

private:
    enum class Mode : uint8_t { Following, Recording, Abandoned };

    // A null call is the end of the function.
    bool branch(Core& core, const RegisterCall* call, const TracedRun& run);
    void showHeld(Core& core);

    std::vector<std::vector<TracedStep>> traces_{1};   // the first is the root, and empty
    std::unordered_map<uint64_t, uint32_t> branches_;  // by trace, place and step
    size_t stepCount_ = 0;
    uint32_t current_ = 0;
    const TracedStep* next_ = nullptr;
    const TracedStep* end_ = nullptr;
    uint64_t newBranch_ = 0;
    Mode mode_ = Mode::Following;
    bool holding_ = false;
};

}  // namespace belay::isa
