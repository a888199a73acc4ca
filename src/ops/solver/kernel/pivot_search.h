// Choosing the pivots of one matrix. Rows never move: one that has had its turn is just no longer a candidate.
#pragma once

#include "ops/solver/kernel/strip.h"

namespace belay::ops {

// The size of an element is that of its larger part. Sizes are combined as integers, where their bits keep their order
// and NaN is merely the largest, so even a matrix full of NaN uses every row once.
class PivotSearch {
public:
    __aicore__ PivotSearch(TPipe& pipe, int64_t n)
        : n_(n),
          ceilings_(ubTensor<int32_t>(pipe, n)),
          sizes_(ubTensor<float>(pipe, n)),
          spare_(ubTensor<float>(pipe, n)),
          largest_(ubTensor<float>(pipe, kPerBlock<float>)) {}

    __aicore__ void restart() {
        Duplicate(ceilings_, kInfinityBits, n_);
        steps_ = 0;
        firstZero_ = 0;
    }

    __aicore__ Pivot next(const Column& column) {
        measureCandidates(column);
        ReduceMax(largest_, sizes_, spare_, n_, true);
        order<HardEvent::V_S>();
        const float size = largest_.GetValue(0);
        // The remainder keeps the row in range in a profile that skips the arithmetic.
        const int64_t row = largest_.ReinterpretCast<uint32_t>().GetValue(1) % n_;
        const Complex pivot = {column.re.GetValue(row), column.im.GetValue(row)};
        ceilings_.SetValue(row, kMinusOneBits);
        order<HardEvent::S_V>();

        ++steps_;
        if (size == 0) firstZero_ = steps_;
        return {row, reciprocalOf(pivot, size)};
    }

    // 1-based, or 0 if no pivot was zero.
    __aicore__ int32_t firstZero() const { return firstZero_; }

private:
    static constexpr int32_t kInfinityBits = 0x7F800000;
    static constexpr int32_t kMinusOneBits = static_cast<int32_t>(0xBF800000);

    __aicore__ void measureCandidates(const Column& column) const {
        const LocalTensor<int32_t> bits = sizes_.ReinterpretCast<int32_t>();
        Abs(sizes_, column.re, n_);
        Abs(spare_, column.im, n_);
        PipeBarrier<PIPE_V>();
        Max(bits, bits, spare_.ReinterpretCast<int32_t>(), n_);
        PipeBarrier<PIPE_V>();
        Min(bits, bits, ceilings_, n_);
        PipeBarrier<PIPE_V>();
    }

    // Dividing by the size first keeps the square within range.
    __aicore__ static Complex reciprocalOf(Complex z, float size) {
        const Complex unit = {z.re / size, z.im / size};
        const float square = unit.re * unit.re + unit.im * unit.im;
        return {unit.re / square / size, -unit.im / square / size};
    }

    int64_t n_;
    LocalTensor<int32_t> ceilings_;  // on each row's size: infinity for a candidate, and else -1
    LocalTensor<float> sizes_;
    LocalTensor<float> spare_;
    LocalTensor<float> largest_;  // and its index
    int32_t steps_ = 0;
    int32_t firstZero_ = 0;
};

}  // namespace belay::ops
