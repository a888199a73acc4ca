// A strip is 32 columns of a matrix in UB. Each of its rows is one repeat of a vector instruction, with real and
// imaginary parts alternating as in global memory, so two instructions add complex multiples of one row to all others.
#pragma once

#include "ops/common/kernel/basics.h"
#include "ops/solver/kernel.h"

namespace belay::ops {

inline constexpr int64_t kStripFloats = kBlocksPerRepeat * kPerBlock<float>;
inline constexpr int64_t kStripColumns = kStripFloats / kParts;

struct Complex {
    float re;
    float im;
};

struct Column {
    LocalTensor<float> re;
    LocalTensor<float> im;
};

struct Pivot {
    int64_t row;
    Complex reciprocal;
};

// Each call ends with a barrier, so the next may use its result. Past the matrix's last column, the lanes compute
// values that nothing uses.
class Strip {
public:
    __aicore__ Strip(TPipe& pipe, int64_t n)
        : n_(n),
          rows_(ubTensor<float>(pipe, n * kStripFloats)),
          weights_(ubTensor<float>(pipe, padTo(n, kPerBlock<float>) * kPerBlock<float>)),
          turned_(ubTensor<float>(pipe, kStripFloats)),
          product_(ubTensor<float>(pipe, kStripFloats)),
          rowOffsets_(ubTensor<int32_t>(pipe, n)),
          partnerOffsets_(ubTensor<int32_t>(pipe, kStripFloats)) {
        CreateVecIndex(rowOffsets_, 0, n);
        CreateVecIndex(partnerOffsets_, 1, kStripFloats);
        PipeBarrier<PIPE_V>();
        uint64_t imaginaryParts[] = {kRealParts << 1, 0};
        Adds(partnerOffsets_, partnerOffsets_, -2, imaginaryParts, 1, UnaryRepeatParams());
        PipeBarrier<PIPE_V>();
        Muls(rowOffsets_, rowOffsets_, kStripFloats * sizeof(float), n);
        Muls(partnerOffsets_, partnerOffsets_, sizeof(float), kStripFloats);
        PipeBarrier<PIPE_V>();
    }

    // Waits for every earlier store, since that may have written these columns.
    __aicore__ void load(const GlobalTensor<float>& matrix, Slice columns) const {
        order<HardEvent::MTE3_MTE2>();
        loadRows(rows_, matrix[columns.first * kParts], layoutOf(columns));
        order<HardEvent::MTE2_V>();
    }
    __aicore__ void store(const GlobalTensor<float>& matrix, Slice columns) const {
        order<HardEvent::V_MTE3>();
        storeRows(matrix[columns.first * kParts], rows_, layoutOf(columns));
    }

    __aicore__ void copyColumn(const Column& to, int64_t j) const {
        const LocalTensor<uint32_t> offsets = rowOffsets_.ReinterpretCast<uint32_t>();
        Gather(to.re, rows_, offsets, j * kParts * sizeof(float), n_);
        Gather(to.im, rows_, offsets, (j * kParts + 1) * sizeof(float), n_);
        PipeBarrier<PIPE_V>();
    }

    // Makes column j zero but for a 1 in this row.
    __aicore__ void makeUnitColumn(int64_t j, int64_t i) const {
        uint64_t realPart[] = {uint64_t{1} << (j * kParts), 0};
        uint64_t bothParts[] = {realPart[0] | realPart[0] << 1, 0};
        for (int64_t run = 0; run < partsOf(n_, kRowsAtOnce); ++run) {
            const Slice rows = partAt(run, kRowsAtOnce, n_);
            Duplicate(row(rows.first), 0.0F, bothParts, rows.count, 1, kBlocksPerRepeat);
        }
        PipeBarrier<PIPE_V>();
        Duplicate(row(i), 1.0F, realPart, 1, 1, kBlocksPerRepeat);
        PipeBarrier<PIPE_V>();
    }

    // Divides the pivot's row by the pivot. Each other row loses that times its own element of the pivot's column.
    __aicore__ void eliminate(const Pivot& pivot, const Column& column) const {
        const LocalTensor<float> pivotRow = row(pivot.row);
        multiply(product_, pivotRow, {-pivot.reciprocal.re, -pivot.reciprocal.im});
        turn(turned_, product_);
        addMultiples(product_, column.re);
        addMultiples(turned_, column.im);
        Muls(pivotRow, product_, -1.0F, kStripFloats);
        PipeBarrier<PIPE_V>();
    }

private:
    static constexpr uint64_t kRealParts = 0x5555555555555555;
    // An instruction has at most 255 repeats.
    static constexpr int64_t kRowsAtOnce = 128;

    __aicore__ LocalTensor<float> row(int64_t i) const { return rows_[i * kStripFloats]; }
    __aicore__ Rows layoutOf(Slice columns) const { return {n_, columns.count * kParts, n_ * kParts, kStripFloats}; }

    // Multiplies a row by i: each (re, im) becomes (-im, re).
    __aicore__ void turn(const LocalTensor<float>& to, const LocalTensor<float>& from) const {
        uint64_t realParts[] = {kRealParts, 0};
        Gather(to, from, partnerOffsets_.ReinterpretCast<uint32_t>(), 0, kStripFloats);
        PipeBarrier<PIPE_V>();
        Muls(to, to, -1.0F, realParts, 1, UnaryRepeatParams());
        PipeBarrier<PIPE_V>();
    }

    __aicore__ void multiply(const LocalTensor<float>& to, const LocalTensor<float>& from, Complex factor) const {
        Muls(to, from, factor.re, kStripFloats);
        turn(turned_, from);
        Axpy(to, turned_, factor.im, kStripFloats);
        PipeBarrier<PIPE_V>();
    }

    // Row i gains `addend` times the real weight i. Brcb gives each weight a block of its own, which stands for a
    // scalar when it is read with a block stride of 0.
    __aicore__ void addMultiples(const LocalTensor<float>& addend, const LocalTensor<float>& weights) const {
        const BinaryRepeatParams rowByScalars(1, 1, 0, kBlocksPerRepeat, 0, 1);
        Brcb(weights_, weights, partsOf(n_, kPerBlock<float>), BrcbRepeatParams());
        PipeBarrier<PIPE_V>();
        for (int64_t run = 0; run < partsOf(n_, kRowsAtOnce); ++run) {
            const Slice rows = partAt(run, kRowsAtOnce, n_);
            MulAddDst(row(rows.first), addend, weights_[rows.first * kPerBlock<float>], kStripFloats, rows.count,
                      rowByScalars);
        }
        PipeBarrier<PIPE_V>();
    }

    int64_t n_;
    LocalTensor<float> rows_;
    LocalTensor<float> weights_;
    LocalTensor<float> turned_;
    LocalTensor<float> product_;
    LocalTensor<int32_t> rowOffsets_;      // in bytes, as Gather takes them
    LocalTensor<int32_t> partnerOffsets_;  // of the other part of each lane's element
};

}  // namespace belay::ops
