// Small matrices, one to each lane of the vector unit, so that the textbook algorithm inverts up to 64 at once. Lanes
// cannot branch, so each pivots for itself by comparing and selecting.
#pragma once

#include "ops/common/kernel/planes.h"
#include "ops/solver/kernel/lane_math.h"

namespace belay::ops {

class LaneInverse {
public:
    __aicore__ LaneInverse(TPipe& pipe, const InverseTiling& tiling)
        : tiling_(tiling),
          math_(pipe, tiling),
          planes_(pipe, tiling.lanes, tiling.matrixFloats()),
          sizes_(math_.newLine(pipe, tiling.n + 1)),
          weights_(math_.newLine(pipe, tiling.n)),
          pivotRow_(math_.newLine(pipe, tiling.n)),
          reciprocal_(math_.newLine(pipe, 1)[0]),
          info_(ubTensor<int32_t>(pipe, tiling.lanes)),
          ordinal_(ubTensor<int32_t>(pipe, tiling.lanes)),
          isZero_(ubTensor<uint8_t>(pipe, kBlockBytes)),
          exchanges_(ubTensor<uint8_t>(pipe, tiling.n * tiling.n * kBlockBytes)) {}

    __aicore__ void invert(const GlobalTensor<float>& matrices, const GlobalTensor<int32_t>& info,
                           int64_t count) const {
        planes_.load(matrices, count);
        Duplicate(info_, 0, tiling_.lanes);
        for (int64_t k = 0; k < tiling_.n; ++k) {
            raisePivot(k);
            noteZeroPivot(k);
            eliminate(k);
        }
        undoExchanges();
        planes_.store(matrices, count);
        storeRows(info, info_, {1, count, count, count});
    }

private:
    __aicore__ Line row(int64_t i) const { return math_.lineAt(planes_[i * tiling_.rowFloats()], tiling_.n, 1); }
    __aicore__ Line column(int64_t j) const { return math_.lineAt(planes_[j * kParts], tiling_.n, tiling_.n); }
    __aicore__ LocalTensor<float> pivotSize() const { return sizes_.re; }
    __aicore__ LaneBits exchanged(int64_t k, int64_t i) const { return exchanges_[(k * tiling_.n + i) * kBlockBytes]; }

    // Each lower row in turn takes the place of row k, in the lanes where it has the larger element in column k.
    __aicore__ void raisePivot(int64_t k) const {
        math_.measure(sizes_, column(k).from(k));
        for (int64_t i = k + 1; i < tiling_.n; ++i) {
            const LocalTensor<float> size = sizes_[i - k].re;
            Compare(exchanged(k, i), size, pivotSize(), CMPMODE::GT, tiling_.lanes, 1, BinaryRepeatParams());
            PipeBarrier<PIPE_V>();
            Max(pivotSize(), pivotSize(), size, tiling_.lanes);
            math_.exchange(row(k), row(i), exchanged(k, i));
        }
    }

    // Select takes no integers on dav-2201, but it only moves bits.
    __aicore__ void noteZeroPivot(int64_t k) const {
        const LocalTensor<float> info = info_.ReinterpretCast<float>();
        CompareScalar(isZero_, pivotSize(), 0.0F, CMPMODE::EQ, tiling_.lanes, 1, UnaryRepeatParams());
        Duplicate(ordinal_, k + 1, tiling_.lanes);
        PipeBarrier<PIPE_V>();
        Select(info, isZero_, ordinal_.ReinterpretCast<float>(), info, SELMODE::VSEL_CMPMASK_SPR, tiling_.lanes);
        PipeBarrier<PIPE_V>();
    }

    __aicore__ void eliminate(int64_t k) const {
        math_.invert(reciprocal_, row(k)[k], pivotSize());
        math_.assign(weights_, column(k), -1);
        math_.fill(column(k), 0);
        math_.fill(row(k)[k], 1);

        math_.fill(pivotRow_, 0);
        math_.addProduct(pivotRow_, row(k), reciprocal_);
        math_.assign(row(k), pivotRow_);
        for (int64_t i = 0; i < tiling_.n; ++i) {
            if (i != k) math_.addProduct(row(i), pivotRow_, weights_[i]);
        }
    }

    // Exchanging two rows of a matrix exchanges those columns of its inverse.
    __aicore__ void undoExchanges() const {
        for (int64_t k = tiling_.n - 1; k >= 0; --k) {
            for (int64_t i = tiling_.n - 1; i > k; --i) math_.exchange(column(k), column(i), exchanged(k, i));
        }
    }

    const InverseTiling& tiling_;
    LaneMath math_;
    LanePlanes planes_;
    Line sizes_;    // of the candidates for the pivot, and some room: Compare always reads 64 lanes
    Line weights_;  // the pivot's column, negated
    Line pivotRow_;
    Line reciprocal_;
    LocalTensor<int32_t> info_;
    LocalTensor<int32_t> ordinal_;
    LaneBits isZero_;
    LaneBits exchanges_;  // a block for each pair of rows
};

}  // namespace belay::ops
