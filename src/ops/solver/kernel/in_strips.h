// Larger matrices, one to each core. Only one strip is in UB at a time, because order 256 takes 512 KiB. Each strip in
// turn leads: its columns decide the next 32 steps, which are recorded and then replayed on the other strips.
#pragma once

#include "ops/solver/kernel/pivot_search.h"
#include "ops/solver/kernel/reorder.h"

namespace belay::ops {

class StripInverse {
public:
    __aicore__ StripInverse(TPipe& pipe, int64_t n, const GlobalTensor<float>& work)
        : n_(n),
          work_(work),
          strip_(pipe, n),
          search_(pipe, n),
          reorder_(pipe, n),
          columns_(ubTensor<float>(pipe, kStripFloats * columnPitch())),
          info_(ubTensor<int32_t>(pipe, kPerBlock<int32_t>)) {}

    __aicore__ void invert(const GlobalTensor<float>& matrix, const GlobalTensor<int32_t>& info) {
        search_.restart();
        for (int64_t leader = 0; leader < strips(); ++leader) {
            const GlobalTensor<float>& source = leader == 0 ? matrix : work_;
            lead(source, stripAt(leader));
            for (int64_t other = 0; other < strips(); ++other) {
                if (other != leader) follow(source, stripAt(other), stripAt(leader).count);
            }
        }
        reorder_.copy(matrix, work_);
        report(info);
    }

private:
    __aicore__ int64_t strips() const { return partsOf(n_, kStripColumns); }
    __aicore__ Slice stripAt(int64_t index) const { return partAt(index, kStripColumns, n_); }
    __aicore__ int64_t columnPitch() const { return padTo(n_, kPerBlock<float>); }
    __aicore__ Column columnOf(int64_t step) const {
        const LocalTensor<float> re = columns_[step * kParts * columnPitch()];
        return {re, re[columnPitch()]};
    }

    __aicore__ void lead(const GlobalTensor<float>& source, Slice columns) {
        strip_.load(source, columns);
        for (int64_t step = 0; step < columns.count; ++step) {
            strip_.copyColumn(columnOf(step), step);
            const Pivot pivot = pivots_[step] = search_.next(columnOf(step));
            strip_.makeUnitColumn(step, pivot.row);
            strip_.eliminate(pivot, columnOf(step));
            reorder_.notePivot(columns.first + step, pivot.row);
        }
        strip_.store(work_, columns);
    }

    __aicore__ void follow(const GlobalTensor<float>& source, Slice columns, int64_t steps) const {
        strip_.load(source, columns);
        for (int64_t step = 0; step < steps; ++step) strip_.eliminate(pivots_[step], columnOf(step));
        strip_.store(work_, columns);
    }

    // By a copy: scalar stores of several cores to one cache line would overwrite each other.
    __aicore__ void report(const GlobalTensor<int32_t>& info) const {
        Duplicate(info_, search_.firstZero(), 1);
        order<HardEvent::V_MTE3>();
        storeRows(info, info_, {1, 1, 1, 1});
    }

    int64_t n_;
    GlobalTensor<float> work_;
    Strip strip_;
    PivotSearch search_;
    Reorder reorder_;
    // The record of the leader's steps: each pivot, and its column as it was before the step.
    Pivot pivots_[kStripColumns];
    LocalTensor<float> columns_;
    LocalTensor<int32_t> info_;
};

}  // namespace belay::ops
