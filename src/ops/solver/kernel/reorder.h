// Elimination without row exchanges leaves the inverse shuffled. If pivot k was in row p(k), then element (p(k), j) of
// what it leaves is element (k, p(j)) of the inverse.
#pragma once

#include "ops/common/kernel/basics.h"
#include "ops/solver/kernel.h"

namespace belay::ops {

class Reorder {
public:
    __aicore__ Reorder(TPipe& pipe, int64_t n)
        : n_(n), pitch_(padTo(rowFloats(), kPerBlock<float>)), offsets_(ubTensor<uint32_t>(pipe, rowFloats())) {
        pipe.InitBuffer(shuffled_, 2, kRowsAtOnce * pitch_ * sizeof(float));
        pipe.InitBuffer(ordered_, 2, kRowsAtOnce * pitch_ * sizeof(float));
    }

    __aicore__ void notePivot(int64_t k, int64_t row) {
        pivotRows_[k] = row;
        for (int64_t part = 0; part < kParts; ++part) {
            offsets_.SetValue(row * kParts + part, (k * kParts + part) * sizeof(float));
        }
    }

    // Loading puts the rows in order, and gathering the columns.
    __aicore__ void copy(const GlobalTensor<float>& to, const GlobalTensor<float>& from) {
        order<HardEvent::MTE3_MTE2>();
        order<HardEvent::S_V>();
        for (int64_t run = 0; run < partsOf(n_, kRowsAtOnce); ++run) {
            const Slice rows = partAt(run, kRowsAtOnce, n_);
            fetch(from, rows);
            gatherColumns(rows.count);
            LocalTensor<float> ordered = ordered_.DeQue<float>();
            storeRows(to[rows.first * rowFloats()], ordered, layoutOf(rows.count));
            ordered_.FreeTensor(ordered);
        }
    }

private:
    static constexpr int64_t kRowsAtOnce = 4;

    __aicore__ int64_t rowFloats() const { return n_ * kParts; }
    __aicore__ Rows layoutOf(int64_t rows) const { return {rows, rowFloats(), rowFloats(), pitch_}; }

    __aicore__ void fetch(const GlobalTensor<float>& from, Slice rows) {
        const LocalTensor<float> shuffled = shuffled_.AllocTensor<float>();
        for (int64_t i = 0; i < rows.count; ++i) {
            loadRows(shuffled[i * pitch_], from[pivotRows_[rows.first + i] * rowFloats()], layoutOf(1));
        }
        shuffled_.EnQue(shuffled);
    }

    __aicore__ void gatherColumns(int64_t rows) {
        LocalTensor<float> shuffled = shuffled_.DeQue<float>();
        const LocalTensor<float> ordered = ordered_.AllocTensor<float>();
        for (int64_t i = 0; i < rows; ++i) Gather(ordered[i * pitch_], shuffled[i * pitch_], offsets_, 0, rowFloats());
        ordered_.EnQue(ordered);
        shuffled_.FreeTensor(shuffled);
    }

    int64_t n_;
    int64_t pitch_;
    LocalTensor<uint32_t> offsets_;  // for each float of an ordered row, its byte in the shuffled one
    TQue<TPosition::VECIN, 1> shuffled_;
    TQue<TPosition::VECOUT, 1> ordered_;
    int16_t pivotRows_[kLargestInverse];
};

}  // namespace belay::ops
