#include "check/vector_functions.h"

namespace belay::check {

VectorFunctions::VectorFunctions(machine::Core& core, Ordering& ordering, RaceDetector& races,
                                 UndefinedTracker& undefined, Findings& findings)
    : core_(core),
      ordering_(ordering),
      races_(races),
      undefined_(undefined),
      exposed_(core.state<machine::ExposedTensors>()),
      findings_(findings),
      order_(core, findings),
      values_(core, undefined),
      lanes_(core, [this](const Region& used, CallSite site, const char* api) {
          access({used, site, api});
          current_.repeatable &= used.isOneRun();
          extend(current_.accesses, {used, site, api});
      }) {}

// A loop's accesses at one site follow on from each other.
void VectorFunctions::extend(std::vector<Run>& runs, const Run& run) {
    constexpr size_t kMostSitesInLoop = 16;
    for (Run& earlier : std::span(runs).last(std::min(runs.size(), kMostSitesInLoop))) {
        if (earlier.site != run.site || earlier.bytes.address + earlier.bytes.run != run.bytes.address) continue;
        earlier.bytes.run += run.bytes.run;
        return;
    }
    runs.push_back(run);
}

void VectorFunctions::enter() {
    order_.startFunction();
    values_.forgetAll();
    current_.accesses.clear();
    current_.loaded.clear();
    current_.ownersVersion = exposed_.version();
    current_.repeatable = true;
    findingsBefore_ = findings_.added();
}

void VectorFunctions::step(const machine::RegisterStep& step) {
    using Unit = machine::RegisterStep::Unit;
    if (step.unit == Unit::Load || step.unit == Unit::Store) return;
    order_.followStep(step);
    values_.followCall(*step.call);
    lanes_.followCall(*step.call, static_cast<const isa::Mask*>(step.mask));
}

void VectorFunctions::access(const Run& run) {
    Clock& clock = ordering_.start(Pipe::V, false);
    clock.finished[laneOf(Pipe::V)] = ordering_.startedOn(laneOf(Pipe::V));
    const Stamp stamp{ordering_.nextEpoch(Pipe::V), run.site, run.api, idOf(core_), laneOf(Pipe::V),
                      useOf(run.bytes.access),      false,    false};
    races_.access(run.bytes, run.bytes.hull(), stamp, clock, clock.remote);
}

// A pointer carries no size, so an access belongs to the tensor in which it begins. A load has no mask: it is normal
// for one to run past that tensor, and what it finds there counts only if it is used.
std::optional<Region> VectorFunctions::transfer(const machine::Instruction& instruction,
                                                const isa::Transfer& transfer) {
    Run run{instruction.region(0), instruction.site, instruction.api};
    Region& region = run.bytes;
    const Span hull = region.hull();
    if (const device::Owner* owner = exposed_.ownerAt(hull.begin)) region.owner = *owner;
    if (region.access == machine::Access::Read) {
        extend(current_.loaded, run);
        if (region.isOneRun() && region.owner.size != 0)
            region.run = std::min(region.run, region.owner.begin + region.owner.size - region.address);
        order_.followLoad(transfer);
        values_.followLoad(transfer, hull);
        lanes_.followLoad(transfer, region);
        return std::nullopt;
    }
    order_.followStore(transfer, hull);
    values_.followStore(transfer, hull);
    lanes_.followStore(transfer);
    if (region.run == 0) return std::nullopt;
    access(run);
    extend(current_.accesses, run);
    return region;
}

bool VectorFunctions::canRepeat(uint32_t trace) const {
    const Summary& summary = summaries_[trace];
    const auto isDefined = [&](const Run& run) { return undefined_.isPlainlyDefined(Space::UB, run.bytes.hull()); };
    return summary.repeatable && summary.ownersVersion == exposed_.version() &&
           std::ranges::all_of(summary.loaded, isDefined);
}

void VectorFunctions::leave(machine::FunctionRun run) {
    if (run.isRepeat) {
        for (const Run& each : summaries_[*run.trace].accesses) {
            access(each);
            if (each.bytes.access == machine::Access::Write) undefined_.define(Space::UB, each.bytes.hull());
        }
        return;
    }
    lanes_.endFunction();
    if (!run.trace) return;
    current_.repeatable &= findings_.added() == findingsBefore_;
    summaries_.resize(std::max<size_t>(summaries_.size(), *run.trace + 1));
    std::swap(summaries_[*run.trace], current_);
}

}  // namespace belay::check
