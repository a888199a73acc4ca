// Ordering between the pipes of one core.
#pragma once

#include "belay/ascendc/types.h"

namespace AscendC {

// clang-format off
enum class HardEvent : uint8_t {
    MTE2_MTE1, MTE1_MTE2, MTE1_M, M_MTE1, MTE2_V, V_MTE2, MTE3_V, V_MTE3, M_V, V_M, V_V, MTE3_MTE1, MTE1_MTE3, MTE1_V,
    MTE2_M, M_MTE2, V_MTE1, M_FIX, FIX_M, MTE3_MTE2, MTE2_MTE3, S_V, V_S, S_MTE2, MTE2_S, S_MTE3, MTE3_S, MTE2_FIX,
    FIX_MTE2, FIX_S, M_S, FIX_MTE3, MTE1_FIX, FIX_MTE1, FIX_FIX, MAX,
};
// clang-format on

enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

}  // namespace AscendC

namespace belay::device {

void setFlag(AscendC::HardEvent event, int32_t id);
void waitFlag(AscendC::HardEvent event, int32_t id);
void setFlag(pipe_t source, pipe_t destination, int32_t id);
void waitFlag(pipe_t source, pipe_t destination, int32_t id);
void pipeBarrier(pipe_t pipe);
void dataBarrier();

}  // namespace belay::device

namespace AscendC {

template <HardEvent event>
BELAY_INLINE void SetFlag(int32_t eventID) {
    belay::device::setFlag(event, eventID);
}

template <HardEvent event>
BELAY_INLINE void WaitFlag(int32_t eventID) {
    belay::device::waitFlag(event, eventID);
}

template <pipe_t pipe>
BELAY_INLINE void PipeBarrier() {
    belay::device::pipeBarrier(pipe);
}

// Scalar accesses are complete when they return, so every scope gets the strongest form.
template <MemDsbT scope>
BELAY_INLINE void DataSyncBarrier() {
    belay::device::dataBarrier();
}

template <pipe_t src, pipe_t dst>
class TQueSync {
public:
    BELAY_INLINE void SetFlag(TEventID id) { belay::device::setFlag(src, dst, id); }
    BELAY_INLINE void WaitFlag(TEventID id) { belay::device::waitFlag(src, dst, id); }
};

}  // namespace AscendC
