#include "timing/profiler.h"

#include "machine/scheduler.h"
#include "timing/launch_replay.h"
#include "timing/recorder.h"

namespace belay::timing {

using device::CoreKind;

struct Profiler::State {
    const machine::LaunchRequest& request;
    Recording recording;
    uint32_t cubesPerBlock = machine::coresPerBlock(request.kernel.type, CoreKind::Cube);
    uint32_t coresPerBlock = cubesPerBlock + machine::coresPerBlock(request.kernel.type, CoreKind::Vector);
    // In block order. Each core has a place of its own here, so attaching needs no lock.
    std::vector<std::unique_ptr<Tape>> tapes{size_t{request.blocks} * coresPerBlock};
};

Profiler::Profiler(const machine::LaunchRequest& request, uint64_t mostInstructions)
    : state_(new State{request, {mostInstructions}}) {}

Profiler::~Profiler() = default;

std::unique_ptr<machine::CoreObserver> Profiler::attach(machine::Core& core) {
    const uint32_t inBlock = core.kind() == CoreKind::Cube ? 0 : state_->cubesPerBlock + core.place().subBlock;
    std::unique_ptr<Tape>& tape = state_->tapes[core.place().block * state_->coresPerBlock + inBlock];
    tape = std::make_unique<Tape>(core.kind(), core.place());
    return std::make_unique<Recorder>(core, *tape, state_->recording);
}

std::optional<Profile> Profiler::predict(size_t slices) {
    if (state_->recording.overflowed()) return std::nullopt;
    return replayLaunch(state_->request, state_->tapes, state_->recording.signals, slices);
}

Profiler::Progress Profiler::progress() const {
    return {state_->recording.ops, state_->recording.coresEnded, static_cast<uint32_t>(state_->tapes.size())};
}

}  // namespace belay::timing
