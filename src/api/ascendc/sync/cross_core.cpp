// Flags between cores, and SyncAll.
#include "belay/ascendc/cross_core.h"
#include "api/ascendc/events.h"
#include "isa/sync/cross_core_flags.h"

namespace belay::device {
namespace {

// The IDs that SyncAll takes.
constexpr uint8_t kAllCubesId = 11;
constexpr uint8_t kVectorsArrivedId = 12;
constexpr uint8_t kReleaseVectorsId = 13;
constexpr uint8_t kOneKindId = 14;

void checkIsFree(Core& core, uint32_t id) {
    const uint32_t taken = core.state<LibraryFlags>().end;
    if (id >= taken) return;
    core.notice(Kind::FlagMisuse, Severity::Warning,
                fmt::format("{} uses flag {}, but the Matmul objects of this kernel signal with flags 0 to {}",
                            core.api(), id, taken - 1),
                fmt::format("take an ID from {} to {}", taken, kAllCubesId - 1));
}

}  // namespace

void setCrossCoreFlag(uint32_t mode, pipe_t pipe, uint32_t id) {
    Core& core = Core::enter("CrossCoreSetFlag");
    const CrossCoreFlag flag = checkedFlag(core, mode, id);
    checkIsFree(core, id);
    if (pipe == PIPE_ALL || (pipe == PIPE_S && mode != kCubeAndOneVector)) {
        core.refuse(Kind::BadParameter, "PIPE_{} cannot set a flag in mode {}; name the pipe whose work it publishes",
                    nameOf(pipeOf(core, pipe)), mode);
    }
    if (mode == kVectorPair && (core.kind() == CoreKind::Cube || core.launch().kernel.type == KernelType::Vector)) {
        core.refuse(Kind::BadParameter, "mode 1 joins the vector cores of a mixed kernel, and {} is not one",
                    core.name());
    }
    issueCrossCore(core, true, pipeOf(core, pipe), flag);
}

void waitCrossCoreFlag(uint32_t mode, pipe_t pipe, uint32_t id) {
    Core& core = Core::enter("CrossCoreWaitFlag");
    checkIsFree(core, id);
    if (!core.arch().crossCoreWaitPerPipe)
        return issueCrossCore(core, false, Pipe::S, checkedFlag(core, kAllOfOneKind, id));
    issueCrossCore(core, false, pipeOf(core, pipe), checkedFlag(core, mode, id));
}

void syncAll(bool vectorOnly, pipe_t trigger, pipe_t wait) {
    Core& core = Core::enter("SyncAll");
    if (trigger != PIPE_ALL || wait != PIPE_ALL) {
        if (!core.arch().crossCoreWaitPerPipe || !vectorOnly) core.unsupported("a SyncAllConfig for these cores");
    }
    const Pipe from = pipeOf(core, trigger);
    if (from == Pipe::All) barrier(core, Pipe::All);
    const auto set = [&](CrossCoreMode mode, uint8_t id) { issueCrossCore(core, true, from, {mode, id}); };
    const auto await = [&](uint8_t id) { issueCrossCore(core, false, pipeOf(core, wait), {kAllOfOneKind, id}); };
    if (vectorOnly) {
        set(kAllOfOneKind, kOneKindId);
        await(kOneKindId);
    } else if (core.kind() == CoreKind::Vector) {
        set(kCubeAndVectors, kVectorsArrivedId);
        await(kReleaseVectorsId);
    } else {
        await(kVectorsArrivedId);
        set(kAllOfOneKind, kAllCubesId);
        await(kAllCubesId);
        set(kCubeAndVectors, kReleaseVectorsId);
    }
}

}  // namespace belay::device
