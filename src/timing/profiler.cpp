#include "timing/profiler.h"

#include "machine/scheduler.h"
#include "timing/recorder.h"
#include "timing/remedies.h"

namespace belay::timing {

using device::CoreKind;

struct Profiler::State {
    const machine::LaunchRequest& request;
    Recording recording;
    uint32_t cubesPerBlock = machine::coresPerBlock(request.kernel.type, CoreKind::Cube);
    uint32_t coresPerBlock = cubesPerBlock + machine::coresPerBlock(request.kernel.type, CoreKind::Vector);
    // In block order. Each core has a place of its own here, so attaching needs no lock.
    Tapes tapes{size_t{request.blocks} * coresPerBlock};
    L2Cache cacheAtStart{*request.soc};
};

Profiler::Profiler(const machine::LaunchRequest& request, uint32_t clockMhz, uint64_t mostInstructions)
    : state_(new State{request,
                       {mostInstructions, static_cast<double>(clockMhz != 0 ? clockMhz : request.soc->clockMhz)}}) {}

Profiler::~Profiler() = default;

std::unique_ptr<machine::CoreObserver> Profiler::attach(machine::Core& core) {
    const uint32_t inBlock = core.kind() == CoreKind::Cube ? 0 : state_->cubesPerBlock + core.place().subBlock;
    std::unique_ptr<Tape>& tape = state_->tapes[core.place().block * state_->coresPerBlock + inBlock];
    tape = std::make_unique<Tape>(core.kind(), core.place());
    return std::make_unique<Recorder>(core, *tape, state_->recording);
}

std::optional<Profile> Profiler::predict(Detail detail, L2Cache* cache) {
    if (state_->recording.overflowed()) return std::nullopt;
    const machine::LaunchRequest& request = state_->request;
    Profile profile{request.kernel.name, request.soc, request.kernel.type, request.blocks, state_->recording.clockMhz};
    mergeInto(profile, state_->tapes);
    if (cache != nullptr && detail.hasCriticalPath) state_->cacheAtStart = *cache;
    L2Cache empty(*request.soc);
    replayLaunch(profile, state_->tapes, state_->recording.signals, cache != nullptr ? *cache : empty, detail);
    return profile;
}

std::vector<Remedy> Profiler::remediesFor(const Profile& profile) const {
    return findRemedies(profile, state_->tapes, state_->recording.signals, state_->cacheAtStart);
}

Profiler::Progress Profiler::progress() const {
    return {state_->recording.ops, state_->recording.coresEnded, static_cast<uint32_t>(state_->tapes.size())};
}

}  // namespace belay::timing
