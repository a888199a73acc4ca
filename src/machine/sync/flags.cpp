#include "machine/sync/flags.h"

#include <algorithm>
#include <iterator>

namespace belay::machine {
namespace {

constexpr Operation kSetFlag{
    .name = "SetFlag",
    .execute = [](const Instruction& set, Core& core) { raiseCounter(core, set.parameters<Flag>()); },
    .role = Role::SetFlag};

constexpr Operation kWaitFlag{
    .name = "WaitFlag",
    .execute = [](const Instruction& wait, Core& core) { --counterOf(core, wait.parameters<Flag>()); },
    .role = Role::WaitFlag,
    .ready = [](const Instruction& wait, Core& core) { return counterOf(core, wait.parameters<Flag>()) > 0; },
    .awaited =
        [](const Instruction& wait, Core&) {
            const Flag flag = wait.parameters<Flag>();
            return fmt::format("SetFlag<HardEvent::{}_{}>({})", nameOf(flag.source), nameOf(flag.destination), flag.id);
        }};

constexpr Operation kBarrier{.name = "PipeBarrier", .execute = [](const Instruction&, Core&) {}, .role = Role::Barrier};

[[gnu::noinline]] void issueFlag(Core& core, const Operation& operation, Pipe pipe, Flag flag) {
    Instruction instruction(operation, pipe);
    instruction.setParameters(flag);
    core.issueInFull(instruction);
}

void announceFlag(Core& core, const Operation& operation, Pipe pipe, Flag flag) {
    Instruction instruction(operation, pipe);
    instruction.setParameters(flag);
    core.announce(instruction);
}

Flag flagBetween(Core& core, pipe_t source, pipe_t destination, int32_t id) {
    const Flag flag{pipeOf(core, source), pipeOf(core, destination), static_cast<uint8_t>(id & (kFlagIds - 1))};
    if (flag.source == Pipe::All || flag.destination == Pipe::All) {
        core.refuse(Kind::BadParameter, "a flag joins two pipes, and PIPE_ALL is not one");
    }
    return flag;
}

}  // namespace

bool hasEvent(Pipe source, Pipe destination) {
    return std::any_of(std::begin(kEventPipes), std::end(kEventPipes),
                       [&](const auto& pair) { return pair[0] == source && pair[1] == destination; });
}

Pipe pipeOf(Core& core, pipe_t pipe) {
    if (pipe == PIPE_FIX) return Pipe::FIX;
    core.requireRange("pipe", pipe, PIPE_S, PIPE_ALL);
    return pipe == PIPE_ALL ? Pipe::All : static_cast<Pipe>(pipe);
}

void setFlagInFull(Core& core, Flag flag) {
    if (!exists(core, flag)) return;
    if (flag.source == flag.destination) return barrier(core, flag.source);
    if (core.hasQueuedWork()) return issueFlag(core, kSetFlag, flag.source, flag);
    if (!core.quiet()) announceFlag(core, kSetFlag, flag.source, flag);
    raiseCounter(core, flag);
}

void waitFlagInFull(Core& core, Flag flag) {
    if (!exists(core, flag) || flag.source == flag.destination) return;
    if (core.hasQueuedWork() || counterOf(core, flag) == 0) return issueFlag(core, kWaitFlag, flag.destination, flag);
    if (!core.quiet()) announceFlag(core, kWaitFlag, flag.destination, flag);
    --counterOf(core, flag);
}

void barrier(Core& core, Pipe pipe) {
    if (core.quiet() || (pipe != Pipe::All && !core.hasPipe(pipe))) return;
    Instruction instruction(kBarrier, pipe);
    if (core.hasQueuedWork()) return core.issueInFull(instruction);
    core.announce(instruction);
}

}  // namespace belay::machine

namespace belay::device {

using machine::Core;

void setFlag(AscendC::HardEvent event, int32_t id) {
    Core& core = Core::enter("SetFlag");
    machine::setFlag(core, machine::flagOf(core, event, id));
}

void waitFlag(AscendC::HardEvent event, int32_t id) {
    Core& core = Core::enter("WaitFlag");
    machine::waitFlag(core, machine::flagOf(core, event, id));
}

void setFlag(pipe_t source, pipe_t destination, int32_t id) {
    Core& core = Core::enter("set_flag");
    machine::setFlag(core, machine::flagBetween(core, source, destination, id));
}

void waitFlag(pipe_t source, pipe_t destination, int32_t id) {
    Core& core = Core::enter("wait_flag");
    machine::waitFlag(core, machine::flagBetween(core, source, destination, id));
}

void pipeBarrier(pipe_t pipe) {
    Core& core = Core::enter("PipeBarrier");
    if (pipe == PIPE_S) core.refuse(machine::Kind::BadParameter, "there is no barrier for PIPE_S, which runs in order");
    machine::barrier(core, machine::pipeOf(core, pipe));
}

void dataBarrier() { machine::barrier(Core::enter("DataSyncBarrier"), machine::Pipe::S); }

}  // namespace belay::device
