// Ordering between cores.
#pragma once

#include "belay/ascendc/sync.h"
#include "belay/ascendc/tensor.h"

namespace belay::device {

BELAY_ON_EITHER void setCrossCoreFlag(uint32_t mode, pipe_t pipe, uint32_t id);
BELAY_ON_EITHER void waitCrossCoreFlag(uint32_t mode, pipe_t pipe, uint32_t id);
void syncAll(bool vectorOnly, pipe_t trigger, pipe_t wait);

// The protocols that meet in a workspace in global memory. `mixed` counts the cores as a mixed kernel has them.
void syncAllInWorkspace(const Operand& workspace, const Operand& scratch, bool mixed, int32_t usedCores);
void passToken(const Operand& workspace, const Operand& scratch, bool mixed, int32_t block, int32_t event, bool give);
void initBlockOrder(const Operand& workspace, const Operand& scratch);
void waitPreviousBlock(const Operand& workspace, const Operand& scratch);
void notifyNextBlock(const Operand& workspace, const Operand& scratch);

struct BarrierGroup {
    uint8_t* workspace;
    uint32_t arrivers;
    uint32_t waiters;
    uint32_t arrivals;  // how often this core has arrived, and waited
    uint32_t waits;

    constexpr uint64_t bytes() const { return uint64_t{512} * (arrivers > waiters ? arrivers : waiters); }
};

void arriveAtGroup(BarrierGroup& group, uint32_t index);
void waitForGroup(BarrierGroup& group, uint32_t index);

}  // namespace belay::device

namespace AscendC {

template <uint8_t modeId, pipe_t pipe>
BELAY_INLINE void CrossCoreSetFlag(uint16_t flagId) {
    belay::device::setCrossCoreFlag(modeId, pipe, flagId);
}

template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
BELAY_INLINE void CrossCoreWaitFlag(uint16_t flagId) {
    belay::device::waitCrossCoreFlag(modeId, pipe, flagId);
}

template <pipe_t pipe>
BELAY_INLINE void NotifyEvent(uint16_t flagId) {
    CrossCoreSetFlag<2, pipe>(flagId);
}

template <pipe_t pipe = PIPE_S>
BELAY_INLINE void WaitEvent(uint16_t flagId) {
    CrossCoreWaitFlag<0, pipe>(flagId);
}

// The chip's flag unit has to be told where its registers are. Belay's has none.
BELAY_INLINE void SetSyncBaseAddr(uint64_t /*address*/) {}

// These let neighbouring kernels overlap when they are fused into one. In a launch of its own a kernel has none.
template <pipe_t vectorPipe = PIPE_MTE3, pipe_t cubePipe = PIPE_FIX>
BELAY_INLINE void SetNextTaskStart() {}
BELAY_INLINE void WaitPreTaskEnd() {}

struct SyncAllConfig {
    pipe_t triggerPipe;
    pipe_t waitPipe;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool isAIVOnly = true, const SyncAllConfig& config = DEFAULT_SYNC_ALL_CONFIG>
BELAY_INLINE void SyncAll() {
    belay::device::syncAll(isAIVOnly, config.triggerPipe, config.waitPipe);
}

template <bool isAIVOnly = true>
BELAY_INLINE void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                          int32_t usedCores = 0) {
    belay::device::syncAllInWorkspace(gmWorkspace.operand(), ubWorkspace.operand(), !isAIVOnly, usedCores);
}

template <bool isAIVOnly = true>
BELAY_INLINE void IBSet(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                        int32_t blockIdx, int32_t eventID) {
    belay::device::passToken(gmWorkspace.operand(), ubWorkspace.operand(), !isAIVOnly, blockIdx, eventID, true);
}

template <bool isAIVOnly = true>
BELAY_INLINE void IBWait(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                         int32_t blockIdx, int32_t eventID) {
    belay::device::passToken(gmWorkspace.operand(), ubWorkspace.operand(), !isAIVOnly, blockIdx, eventID, false);
}

BELAY_INLINE void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& gmWorkspace,
                                                const LocalTensor<int32_t>& ubWorkspace) {
    belay::device::initBlockOrder(gmWorkspace.operand(), ubWorkspace.operand());
}

BELAY_INLINE void WaitPreBlock(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace) {
    belay::device::waitPreviousBlock(gmWorkspace.operand(), ubWorkspace.operand());
}

BELAY_INLINE void NotifyNextBlock(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace) {
    belay::device::notifyNextBlock(gmWorkspace.operand(), ubWorkspace.operand());
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

template <PipeMode pipeMode>
class GroupBarrier {
    static_assert(pipeMode == PipeMode::MTE3_MODE, "GroupBarrier supports only PipeMode::MTE3_MODE");

public:
    BELAY_INLINE GroupBarrier(GM_ADDR groupWorkspace, uint32_t arriveSize, uint32_t waitSize)
        : group_{belay::device::plain(groupWorkspace), arriveSize, waitSize, 0, 0} {}

    BELAY_INLINE void Arrive(uint32_t arriveIndex) { belay::device::arriveAtGroup(group_, arriveIndex); }
    BELAY_INLINE void Wait(uint32_t waitIndex) { belay::device::waitForGroup(group_, waitIndex); }
    BELAY_INLINE uint64_t GetWorkspaceLen() const { return group_.bytes(); }

private:
    belay::device::BarrierGroup group_;
};

}  // namespace AscendC
