// The arithmetic of the blocked kernel's vector cores, on tiles of the upper factor U in UB. Rows are contiguous, so
// one instruction subtracts a multiple of a row from every row below it.
#pragma once

#include "ops/cholesky/kernel.h"
#include "ops/common/kernel/basics.h"

namespace belay::ops {

class TileMath {
public:
    __aicore__ explicit TileMath(TPipe& pipe)
        : spread_(ubTensor<float>(pipe, kCholeskyTile * kPerBlock<float>)),
          root_(ubTensor<float>(pipe, kPerBlock<float>)),
          negated_(ubTensor<float>(pipe, kCholeskyTile)) {}

    // Replaces the upper triangle of S by U, where S = U' U, and the rest by zeros.
    __aicore__ void factor(const LocalTensor<float>& tile, int64_t n) const {
        for (int64_t k = 0; k < n; ++k) {
            const LocalTensor<float> row = tile[k * kCholeskyTile];
            spread(row, k, k + 1);
            Sqrt(root_, spreadAt(k), kPerBlock<float>, 1, UnaryRepeatParams());
            if (k > 0) Duplicate(row, 0.0F, k, 1, 1, kBlocksPerRepeat);
            divide(row, root_, n);
            if (k + 1 == n) break;
            spread(row, k + 1, n);
            subtractFromRowsBelow(row, k, n, n);
        }
    }

    // Replaces S by X, where S = U' X, for a whole diagonal tile U.
    __aicore__ void solve(const LocalTensor<float>& tile, const LocalTensor<float>& diagonal, int64_t columns) const {
        for (int64_t k = 0; k < kCholeskyTile; ++k) {
            const LocalTensor<float> row = tile[k * kCholeskyTile];
            spread(diagonal[k * kCholeskyTile], k, kCholeskyTile);
            divide(row, spreadAt(k), columns);
            if (k + 1 < kCholeskyTile) subtractFromRowsBelow(row, k, kCholeskyTile, columns);
        }
    }

private:
    // Gives the elements [first, end) of a row a block each. Read with a block stride of 0, such a block stands for
    // a scalar, without the wait that reading one would cost.
    __aicore__ void spread(const LocalTensor<float>& row, int64_t first, int64_t end) const {
        const int64_t start = first - first % kPerBlock<float>;
        PipeBarrier<PIPE_V>();
        Brcb(spreadAt(start), row[start], partsOf(end - start, kPerBlock<float>), BrcbRepeatParams());
        PipeBarrier<PIPE_V>();
    }
    __aicore__ LocalTensor<float> spreadAt(int64_t index) const { return spread_[index * kPerBlock<float>]; }

    __aicore__ static void divide(const LocalTensor<float>& row, const LocalTensor<float>& scalar, uint64_t columns) {
        PipeBarrier<PIPE_V>();
        Div(row, row, scalar, columns, 1, BinaryRepeatParams(1, 1, 0, 0, 0, 0));
        PipeBarrier<PIPE_V>();
    }

    // Each row i below row k loses that row times the spread element i.
    __aicore__ void subtractFromRowsBelow(const LocalTensor<float>& row, int64_t k, int64_t rows,
                                          uint64_t columns) const {
        Muls(negated_, row, -1.0F, columns, 1, UnaryRepeatParams());
        PipeBarrier<PIPE_V>();
        const BinaryRepeatParams scalarsByRow(1, 0, 1, kBlocksPerRepeat, 1, 0);
        MulAddDst(row[kCholeskyTile], spreadAt(k + 1), negated_, columns, rows - k - 1, scalarsByRow);
    }

    LocalTensor<float> spread_;
    LocalTensor<float> root_;
    LocalTensor<float> negated_;
};

}  // namespace belay::ops
