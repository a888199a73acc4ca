// Small matrices, one to each lane of the vector unit. A plane holds the same element of all of them, so the textbook
// algorithm on scalars factors up to 64 at once.
#pragma once

#include "ops/cholesky/kernel/pivots.h"
#include "ops/common/kernel/planes.h"

namespace belay::ops {

class LaneCholesky {
public:
    __aicore__ LaneCholesky(TPipe& pipe, const CholeskyTiling& tiling)
        : tiling_(tiling),
          down_(tiling.lanes * (tiling.upper ? 1 : tiling.n)),
          right_(tiling.lanes * (tiling.upper ? tiling.n : 1)),
          planes_(pipe, tiling.lanes, tiling.n * tiling.n),
          negated_(ubTensor<float>(pipe, tiling.lanes * tiling.n)) {}

    __aicore__ void factor(const GlobalTensor<float>& self, const GlobalTensor<float>& out, Slice group,
                           PivotWatch& pivots) {
        const int64_t size = tiling_.n * tiling_.n;
        planes_.load(self[group.first * size], group.count);
        for (int64_t k = 0; k < tiling_.n; ++k) eliminate(k, group.count);
        planes_.store(out[group.first * size], group.count);

        order<HardEvent::V_S>();
        // Here a bad pivot turns all later ones into NaN, so the last one speaks for the whole diagonal.
        const LocalTensor<float> last = at(tiling_.n - 1, tiling_.n - 1);
        for (int64_t lane = 0; lane < group.count; ++lane) {
            if (last.GetValue(lane) > 0) continue;
            pivots.inspect(group.first + lane, at(0, 0)[lane], down_ + right_, {0, tiling_.n});
        }
    }

private:
    // Element (row, column) of L. An upper factor is the same with the two strides exchanged.
    __aicore__ LocalTensor<float> at(int64_t row, int64_t column) const {
        return planes_[0][row * down_ + column * right_];
    }

    // Finishes column k and subtracts it from the columns to its right. Instructions repeat down a column.
    __aicore__ void eliminate(int64_t k, uint64_t lanes) const {
        const int64_t below = tiling_.n - k - 1;
        const uint8_t down = down_ / kPerBlock<float>;
        const BinaryRepeatParams columnByPlane(1, 1, 1, down, down, 0);
        PipeBarrier<PIPE_V>();
        Sqrt(at(k, k), at(k, k), lanes, 1, UnaryRepeatParams());
        if (below == 0) return;

        Duplicate(at(k, k + 1), 0.0F, lanes, below, 1, right_ / kPerBlock<float>);
        PipeBarrier<PIPE_V>();
        Div(at(k + 1, k), at(k + 1, k), at(k, k), lanes, below, columnByPlane);
        PipeBarrier<PIPE_V>();
        Muls(negated_, at(k + 1, k), -1.0F, lanes, below,
             UnaryRepeatParams(1, 1, tiling_.lanes / kPerBlock<float>, down));
        PipeBarrier<PIPE_V>();
        for (int64_t j = k + 1; j < tiling_.n; ++j) {
            MulAddDst(at(j, j), at(j, k), negated_[(j - k - 1) * tiling_.lanes], lanes, tiling_.n - j, columnByPlane);
        }
    }

    const CholeskyTiling& tiling_;
    int64_t down_;
    int64_t right_;
    LanePlanes planes_;
    LocalTensor<float> negated_;  // column k, since there is no multiply-subtract
};

}  // namespace belay::ops
