// Checks the vector functions of one core.
#pragma once

#include "check/race_detector.h"
#include "check/register_order.h"
#include "check/register_values.h"
#include "check/used_lanes.h"
#include "machine/exposed_tensors.h"

namespace belay::check {

class VectorFunctions {
public:
    VectorFunctions(machine::Core& core, Ordering& ordering, RaceDetector& races, UndefinedTracker& undefined,
                    Findings& findings);

    void enter();
    void step(const machine::RegisterStep& step);
    // Returns the region of a store, with the tensor that it belongs to, for its bounds to be checked.
    std::optional<Region> transfer(const machine::Instruction& instruction, const isa::Transfer& transfer);
    // Before anything that may order the loads so far with another pipe.
    void settle() { lanes_.settle(); }
    bool canRepeat(uint32_t trace) const;
    void leave(machine::FunctionRun run);

private:
    struct Run {
        Region bytes;
        CallSite site;
        const char* api;
    };
    // What a function with no finding and no undefined value does, apart from its order with other pipes.
    struct Summary {
        std::vector<Run> accesses;
        std::vector<Run> loaded;  // the bytes that go unused too
        uint64_t ownersVersion = 0;
        bool repeatable = false;
    };

    static void extend(std::vector<Run>& runs, const Run& run);
    void access(const Run& run);

    machine::Core& core_;
    Ordering& ordering_;
    RaceDetector& races_;
    UndefinedTracker& undefined_;
    const machine::ExposedTensors& exposed_;
    Findings& findings_;
    RegisterOrder order_;
    RegisterValues values_;
    UsedLanes lanes_;
    Summary current_;
    uint64_t findingsBefore_ = 0;
    std::vector<Summary> summaries_;  // by trace
};

}  // namespace belay::check
