// Small matrices side by side in UB. Plane i holds float i of all of them, each in its own vector lane.
#pragma once

#include "ops/common/kernel/transpose.h"
#include "ops/common/lane_tiling.h"

namespace belay::ops {

class LanePlanes {
public:
    __aicore__ LanePlanes(TPipe& pipe, int64_t lanes, int64_t floats)
        : lanes_(lanes),
          floats_(floats),
          staged_(ubTensor<float>(pipe, lanes * stagedPitchFor(floats))),
          planes_(ubTensor<float>(pipe, lanes * planesFor(floats))) {}

    __aicore__ LocalTensor<float> operator[](int64_t index) const { return planes_[index * lanes_]; }

    __aicore__ void load(const GlobalTensor<float>& matrices, int64_t count) const {
        order<HardEvent::MTE3_MTE2>();
        loadRows(staged_, matrices, layoutOf(count));
        order<HardEvent::MTE2_V>();
        transpose(planes_, lanes_, staged_, stagedPitchFor(floats_), count, floats_);
        PipeBarrier<PIPE_V>();
    }

    // The store also waits for all other vector work so far.
    __aicore__ void store(const GlobalTensor<float>& matrices, int64_t count) const {
        PipeBarrier<PIPE_V>();
        transpose(staged_, stagedPitchFor(floats_), planes_, lanes_, floats_, count);
        order<HardEvent::V_MTE3>();
        storeRows(matrices, staged_, layoutOf(count));
    }

private:
    __aicore__ Rows layoutOf(int64_t count) const { return {count, floats_, floats_, stagedPitchFor(floats_)}; }

    int64_t lanes_;
    int64_t floats_;
    LocalTensor<float> staged_;  // the matrices as they lie in global memory
    LocalTensor<float> planes_;
};

}  // namespace belay::ops
