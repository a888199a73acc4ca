#include "api/ascendc/events.h"
#include <utility>
#include "belay/ascendc/buffer_records.h"

namespace belay::api {
namespace {

// The IDs out of range that have had their warning, which a set and its wait share.
struct WideIds {
    uint64_t seen = 0;
};

[[gnu::cold]] void warnOfId(Core& core, int32_t id) {
    uint64_t& seen = core.state<WideIds>().seen;
    const uint64_t bit = uint64_t{1} << (static_cast<uint32_t>(id) % 64);
    if ((std::exchange(seen, seen | bit) & bit) != 0) return;
    core.notice(Kind::FlagMisuse, Severity::Warning,
                fmt::format("{}: the event ID is {}, but there are only 0 to {}; it stands for {}", core.api(), id,
                            kFlagIds - 1, id & (kFlagIds - 1)),
                "take IDs from AllocEventID or FetchEventID");
}

[[gnu::always_inline]] inline int32_t checkedId(Core& core, int32_t id) {
    if (static_cast<uint32_t>(id) >= kFlagIds) warnOfId(core, id);
    return id;
}

Flag flagBetween(Core& core, pipe_t source, pipe_t destination, int32_t id) {
    checkedId(core, id);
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
    isa::setFlag(core, flagOf(core, event, checkedId(core, id)));
}

void waitFlag(AscendC::HardEvent event, int32_t id) {
    Core& core = Core::enter("WaitFlag");
    isa::waitFlag(core, flagOf(core, event, checkedId(core, id)));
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
