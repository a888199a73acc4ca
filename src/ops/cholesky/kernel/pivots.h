// Finding the pivots that were not positive.
#pragma once

#include "ops/cholesky/kernel.h"
#include "ops/common/kernel/basics.h"

namespace belay::ops {

// The arithmetic never stops to look at a pivot. A bad one leaves zero or NaN on the diagonal, to be found afterwards.
class PivotWatch {
public:
    // `diagonal` holds these pivots' elements of the factor, `stride` apart. The scalar unit must have waited for them.
    __aicore__ void inspect(int64_t matrix, const LocalTensor<float>& diagonal, int64_t stride, Slice pivots) {
        if (order_ != 0 && matrix_ <= matrix) return;
        for (int64_t index = 0; index < pivots.count; ++index) {
            if (diagonal.GetValue(index * stride) > 0) continue;
            matrix_ = matrix;
            order_ = pivots.first + index + 1;
            return;
        }
    }

    __aicore__ void report(GM_ADDR reports) const {
        GlobalTensor<int64_t> mine = globalTensor<int64_t>(reports + GetBlockIdx() * sizeof(PivotReport));
        mine.SetValue(0, matrix_);
        mine.SetValue(1, order_);
    }

private:
    int64_t matrix_ = 0;
    int64_t order_ = 0;
};

}  // namespace belay::ops
