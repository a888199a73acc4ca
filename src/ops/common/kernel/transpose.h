// Transposing a matrix of floats within UB.
#pragma once

#include "ops/common/kernel/basics.h"

namespace belay::ops {

// One repeat of the instruction turns 16 rows of 8 floats into 8 rows of 16.
inline constexpr int64_t kTransposeRows = 16;

// `from` has `rows` by `columns` floats, which are rounded up to multiples of 16 and 8. Pitches are multiples of 8.
__aicore__ inline void transpose(const LocalTensor<float>& to, int64_t toPitch, const LocalTensor<float>& from,
                                 int64_t fromPitch, int64_t rows, int64_t columns) {
    TransDataTo5HDParams alongColumns;
    alongColumns.repeatTimes = partsOf(columns, kPerBlock<float>);
    // A single repeat would take the strides for offsets.
    if (alongColumns.repeatTimes > 1) {
        alongColumns.srcRepStride = 1;
        alongColumns.dstRepStride = toPitch;
    }
    for (int64_t row = 0; row < rows; row += kTransposeRows) {
        LocalTensor<float> sources[kTransposeRows];
        LocalTensor<float> targets[kTransposeRows];
        for (int64_t i = 0; i < kTransposeRows; ++i) {
            sources[i] = from[(row + i) * fromPitch];
            targets[i] = to[i / 2 * toPitch + row + i % 2 * kPerBlock<float>];
        }
        TransDataTo5HD<float>(targets, sources, alongColumns);
    }
}

}  // namespace belay::ops
