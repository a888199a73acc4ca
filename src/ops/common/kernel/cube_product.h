// One tile of a matrix product on a cube core. Every level has two buffers, so all four pipes work at once:
//
//     global memory --MTE2--> L1 --MTE1--> L0A, L0B --M--> L0C --FIX--> global memory
//                           chunks          steps          tile
#pragma once

#include <type_traits>

#include "ops/common/kernel/cube_loads.h"

namespace belay::ops {

// The rows of the left matrix, or the columns of the right one, that meet in a tile.
template <typename T>
struct CubeOperand {
    GlobalTensor<T> matrix;
    OperandLayout layout;
    Slice outer;
};

// Feeds one side of the cube.
template <typename T, TPosition kL1, TPosition kL0>
class CubeFeed {
public:
    __aicore__ CubeFeed(TPipe& pipe, int64_t outer, const CubeTiling& tiling) {
        pipe.InitBuffer(chunks_, 2, outer * tiling.chunkDepth * sizeof(T));
        pipe.InitBuffer(steps_, 2, outer * tiling.stepDepth * sizeof(T));
    }

    __aicore__ void fetchChunk(const CubeOperand<T>& operand, Slice depth) {
        const OperandLayout& layout = operand.layout;
        const Slice rows = layout.rowsAreDepth ? depth : operand.outer;
        const Slice columns = layout.rowsAreDepth ? operand.outer : depth;
        const LocalTensor<T> chunk = chunks_.template AllocTensor<T>();
        if (layout.isNz) {
            loadFromNz(chunk, operand.matrix, layout.pitch, rows, columns);
        } else {
            loadFromNd(chunk, operand.matrix, layout.pitch, rows, columns);
        }
        chunks_.EnQue(chunk);
    }

    // Turns to the oldest chunk that has been fetched.
    __aicore__ void openChunk(const CubeOperand<T>& operand, int64_t depth) {
        chunk_ = chunks_.template DeQue<T>();
        window_.rowsAreDepth = operand.layout.rowsAreDepth;
        window_.outer = partsOf(operand.outer.count, kFractalHeight);
        window_.panelHeight = window_.rowsAreDepth ? partsOf(depth, kFractalHeight) : window_.outer;
    }
    __aicore__ void closeChunk() { chunks_.FreeTensor(chunk_); }

    // `depth` counts from the start of the open chunk.
    __aicore__ LocalTensor<T> takeStep(Slice depth) {
        window_.depth = {depth.first / kPerBlock<T>, partsOf(depth.count, kPerBlock<T>)};
        const LocalTensor<T> step = steps_.template AllocTensor<T>();
        loadIntoL0<kL0>(step, chunk_, window_);
        return handOver(steps_, step);
    }
    __aicore__ void freeStep(LocalTensor<T>& step) { steps_.FreeTensor(step); }

private:
    TQue<kL1, 2> chunks_;
    TQue<kL0, 1> steps_;
    LocalTensor<T> chunk_;
    FractalWindow window_ = {};
};

template <typename T>
class CubeProduct {
public:
    __aicore__ CubeProduct(TPipe& pipe, const CubeTiling& tiling)
        : tiling_(tiling), left_(pipe, tiling.tileRows, tiling), right_(pipe, tiling.tileColumns, tiling) {
        pipe.InitBuffer(sums_, tiling.sumBuffers, tiling.tileRows * tiling.tileColumns * sizeof(float));
    }

    // Sums the tile in L0C, where it waits for `store`.
    __aicore__ void multiply(const CubeOperand<T>& left, const CubeOperand<T>& right, int64_t depth) {
        rows_ = left.outer.count;
        columns_ = right.outer.count;
        const LocalTensor<float> sums = sums_.AllocTensor<float>();
        const int64_t chunks = partsOf(depth, tiling_.chunkDepth);
        // Each turn fetches one chunk and multiplies the one before it.
        for (int64_t turn = 0; turn <= chunks; ++turn) {
            if (turn < chunks) {
                left_.fetchChunk(left, partAt(turn, tiling_.chunkDepth, depth));
                right_.fetchChunk(right, partAt(turn, tiling_.chunkDepth, depth));
            }
            if (turn > 0) addChunk(sums, left, right, partAt(turn - 1, tiling_.chunkDepth, depth));
        }
        sums_.EnQue(sums);
    }

    // Writes the tile's rows `pitch` elements apart, rounded to the type of `to`.
    template <typename Out>
    __aicore__ void store(const GlobalTensor<Out>& to, int64_t pitch) {
        FixpipeParamsV220 fix;
        fix.mSize = rows_;
        fix.nSize = columns_;
        fix.srcStride = padTo(rows_, kFractalHeight);
        fix.dstStride = pitch;
        fix.quantPre = std::is_same_v<Out, half> ? F322F16 : std::is_same_v<Out, bfloat16_t> ? F322BF16 : NoQuant;
        LocalTensor<float> sums = sums_.DeQue<float>();
        Fixpipe(to, sums, fix);
        sums_.FreeTensor(sums);
    }

private:
    // The cube itself orders two sums into one tile only if the tile has this many fractals.
    static constexpr int64_t kSelfOrderingFractals = 10;

    __aicore__ void addChunk(const LocalTensor<float>& sums, const CubeOperand<T>& left, const CubeOperand<T>& right,
                             Slice chunk) {
        MmadParams product;
        // One row alone would be taken for a vector, which has another layout.
        product.m = rows_ == 1 ? 2 : rows_;
        product.n = columns_;
        const bool needsBarrier = (rows_ / kFractalHeight) * (columns_ / kFractalHeight) < kSelfOrderingFractals;

        left_.openChunk(left, chunk.count);
        right_.openChunk(right, chunk.count);
        for (int64_t index = 0; index < partsOf(chunk.count, tiling_.stepDepth); ++index) {
            const Slice step = partAt(index, tiling_.stepDepth, chunk.count);
            LocalTensor<T> a = left_.takeStep(step);
            LocalTensor<T> b = right_.takeStep(step);
            product.k = step.count;
            product.cmatrixInitVal = chunk.first + step.first == 0;
            Mmad(sums, a, b, product);
            if (needsBarrier) PipeBarrier<PIPE_M>();
            left_.freeStep(a);
            right_.freeStep(b);
        }
        left_.closeChunk();
        right_.closeChunk();
    }

    CubeTiling tiling_;
    CubeFeed<T, TPosition::A1, TPosition::A2> left_;
    CubeFeed<T, TPosition::B1, TPosition::B2> right_;
    TQue<TPosition::CO1, 1> sums_;
    int64_t rows_ = 0;
    int64_t columns_ = 0;
};

}  // namespace belay::ops
