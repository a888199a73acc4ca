#include "api/ascendc/events.h"
#include "belay/ascendc/buffer_records.h"

namespace belay::api {
namespace {

Flag flagBetween(Core& core, pipe_t source, pipe_t destination, int32_t id) {
    const Flag flag{pipeOf(core, source), pipeOf(core, destination), static_cast<uint8_t>(id & (kFlagIds - 1))};
    if (flag.source == Pipe::All || flag.destination == Pipe::All) {
        core.refuse(Kind::BadParameter, "a flag joins two pipes, and PIPE_ALL is not one");
    }
    return flag;
}

}  // namespace

Pipe pipeOf(Core& core, pipe_t pipe) {
    if (pipe == PIPE_FIX) return Pipe::FIX;
    core.requireRange("pipe", pipe, PIPE_S, PIPE_ALL);
    return pipe == PIPE_ALL ? Pipe::All : static_cast<Pipe>(pipe);
}

void orderPipes(Core& core, AscendC::HardEvent event) {
    const Flag flag = flagOf(core, event, device::allocEventId(event, false));
    isa::setFlag(core, flag);
    isa::waitFlag(core, flag);
}

}  // namespace belay::api

namespace belay::device {

void setFlag(AscendC::HardEvent event, int32_t id) {
    Core& core = Core::enter("SetFlag");
    isa::setFlag(core, flagOf(core, event, id));
}

void waitFlag(AscendC::HardEvent event, int32_t id) {
    Core& core = Core::enter("WaitFlag");
    isa::waitFlag(core, flagOf(core, event, id));
}

void setFlag(pipe_t source, pipe_t destination, int32_t id) {
    Core& core = Core::enter("set_flag");
    isa::setFlag(core, flagBetween(core, source, destination, id));
}

void waitFlag(pipe_t source, pipe_t destination, int32_t id) {
    Core& core = Core::enter("wait_flag");
    isa::waitFlag(core, flagBetween(core, source, destination, id));
}

void pipeBarrier(pipe_t pipe) {
    Core& core = Core::enter("PipeBarrier");
    if (pipe == PIPE_S) core.refuse(Kind::BadParameter, "there is no barrier for PIPE_S, which runs in order");
    barrier(core, pipeOf(core, pipe));
}

void dataBarrier() { barrier(Core::enter("DataSyncBarrier"), Pipe::S); }

}  // namespace belay::device
