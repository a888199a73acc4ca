#include "isa/sync/flags.h"

namespace belay::isa {
namespace {

struct BarrierWork {
    Pipe pipe;

    bool isBrief(Core&) const { return true; }
    Instruction describe(Core&, bool) const { return {kBarrier, pipe}; }
    void run(Core&) const {}
};

}  // namespace

constinit const Operation kSetFlag{
    .name = "SetFlag",
    .cost = CostClass::Ordering,
    .execute = [](const Instruction& set, Core& core) { FlagWork<true>{set.parameters<Flag>()}.run(core); },
    .role = Role::Raise};

constinit const Operation kWaitFlag{
    .name = "WaitFlag",
    .cost = CostClass::Ordering,
    .execute = [](const Instruction& wait, Core& core) { FlagWork<false>{wait.parameters<Flag>()}.run(core); },
    .role = Role::Await,
    .ready = [](const Instruction& wait, Core& core) { return core.counterOf(wait.parameters<Flag>()) > 0; },
    .awaited =
        [](const Instruction& wait, Core&) {
            const Flag flag = wait.parameters<Flag>();
            return fmt::format("SetFlag<HardEvent::{}_{}>({})", nameOf(flag.source), nameOf(flag.destination), flag.id);
        }};

constinit const Operation kBarrier{.name = "PipeBarrier", .cost = CostClass::Ordering, .role = Role::Barrier};

bool hasEvent(Pipe source, Pipe destination) {
    return std::any_of(std::begin(kEventPipes), std::end(kEventPipes),
                       [&](const auto& pair) { return pair[0] == source && pair[1] == destination; });
}

void barrier(Core& core, Pipe pipe) {
    if (pipe == Pipe::All || core.hasPipe(pipe)) core.issue(BarrierWork{pipe});
}

}  // namespace belay::isa
