#include "trace/follower.h"

#include "machine/thread_event.h"

namespace belay::trace {

void Follower::settle() {
    if (!running_) return;
    Step step = std::move(*running_);
    running_.reset();
    for (Part& part : step.parts) {
        if (part.isWritten && part.after.empty()) part.after = part.current();
    }
    follow(std::move(step));
}

void Follower::observe(const machine::Instruction& instruction, bool /*wasQueued*/) {
    settle();
    const auto carriesValues = [&](const machine::Region& region) {
        return region.run != 0 &&
               (instruction.pipe == machine::Pipe::S || machine::writes(region.access) ||
                isa::transferOf(instruction) != nullptr || (instruction.pipe == machine::Pipe::V && wantsReaders()));
    };
    if (instruction.operation->role == machine::Role::Work && !instruction.signals &&
        std::ranges::any_of(instruction.regions(), carriesValues) && wants(instruction.site))
        running_ = Step::of(instruction, core_);
}

void Follower::step(const machine::RegisterStep& step) {
    using Unit = machine::RegisterStep::Unit;
    settle();
    if (step.unit == Unit::Load || step.unit == Unit::Store || step.call == nullptr) return;
    if (step.call->out[0] != nullptr && wants(step.site)) follow(Step::of(*step.call, core_));
}

void Follower::followThreads(std::span<const machine::ThreadEvent> events) {
    settle();
    for (const machine::ThreadEvent& event : events) {
        if (event.isAccess() && event.bytes != 0 && wants(event.site)) follow(Step::of(event, core_));
    }
}

}  // namespace belay::trace
