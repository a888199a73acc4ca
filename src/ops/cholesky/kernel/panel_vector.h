// The vector cores' phases of a panel. They work on tiles of U, and transpose those of a lower factorization on the
// way in and out.
#pragma once

#include "ops/cholesky/kernel/batch.h"
#include "ops/cholesky/kernel/pivots.h"
#include "ops/cholesky/kernel/tile_math.h"
#include "ops/common/kernel/transpose.h"

namespace belay::ops {

class PanelVector {
public:
    __aicore__ PanelVector(TPipe& pipe, const Batch& batch)
        : batch_(batch),
          math_(pipe),
          tile_(ubTensor<float>(pipe, kTileSize)),
          update_(ubTensor<float>(pipe, kTileSize)),
          diagonal_(ubTensor<float>(pipe, kTileSize)),
          transposed_(ubTensor<float>(pipe, kTileSize)),
          zeros_(ubTensor<float>(pipe, kTileSize)) {
        Duplicate(zeros_, 0.0F, kTileSize);
    }

    __aicore__ void factorDiagonals(int64_t panel, PivotWatch& pivots) const {
        const Slice span = batch_.span(panel);
        for (int64_t matrix = GetBlockIdx(); matrix < batch_.tiling.matrices; matrix += batch_.tiling.vectorCores()) {
            const Place place = {matrix, span, span};
            loadRemainder(place);
            math_.factor(tile_, span.count);
            transposeResult(place);
            store(batch_.out, place, batch_.tiling.upper ? tile_ : transposed_);
            order<HardEvent::V_S>();
            pivots.inspect(matrix, tile_, kCholeskyTile + 1, span);
        }
    }

    __aicore__ void solveStrips(int64_t panel) const {
        const Slice rows = batch_.span(panel);
        const int64_t strips = batch_.panels() - panel - 1;
        for (int64_t item = GetBlockIdx(); item < batch_.tiling.matrices * strips;
             item += batch_.tiling.vectorCores()) {
            const Place place = {item / strips, rows, batch_.span(panel + 1 + item % strips)};
            loadRemainder(place);
            loadAsUpper(diagonal_, batch_.out, {place.matrix, rows, rows});
            math_.solve(tile_, diagonal_, place.columns.count);
            transposeResult(place);
            store(batch_.work, place.mirrored(), transposed_);
            store(batch_.out, place, batch_.tiling.upper ? tile_ : zeros_);
            store(batch_.out, place.mirrored(), batch_.tiling.upper ? zeros_ : transposed_);
        }
    }

private:
    static constexpr int64_t kTileSize = kCholeskyTile * kCholeskyTile;

    __aicore__ static void load(const LocalTensor<float>& to, const Matrices& from, const Place& place) {
        loadRows(to, from.at(place), {place.rows.count, place.columns.count, from.pitch, kCholeskyTile});
        order<HardEvent::MTE2_V>();
    }

    __aicore__ static void store(const Matrices& to, const Place& place, const LocalTensor<float>& from) {
        storeRows(to.at(place), from, {place.rows.count, place.columns.count, to.pitch, kCholeskyTile});
    }

    __aicore__ void loadAsUpper(const LocalTensor<float>& to, const Matrices& from, const Place& place) const {
        if (batch_.tiling.upper) return load(to, from, place);
        order<HardEvent::V_MTE2>();
        load(transposed_, from, place.mirrored());
        transpose(to, kCholeskyTile, transposed_, kCholeskyTile, place.columns.count, place.rows.count);
    }

    // Leaves A - D in tile_, once the previous tile has gone out.
    __aicore__ void loadRemainder(const Place& place) const {
        order<HardEvent::MTE3_MTE2>();
        loadAsUpper(tile_, batch_.self, place);
        if (place.rows.first == 0) return;
        load(update_, batch_.work, place);
        PipeBarrier<PIPE_V>();
        Sub(tile_, tile_, update_, place.columns.count, place.rows.count, BinaryRepeatParams());
    }

    // Afterwards both tile_ and transposed_ may be stored.
    __aicore__ void transposeResult(const Place& place) const {
        transpose(transposed_, kCholeskyTile, tile_, kCholeskyTile, place.rows.count, place.columns.count);
        order<HardEvent::V_MTE3>();
    }

    const Batch& batch_;
    TileMath math_;
    LocalTensor<float> tile_;
    LocalTensor<float> update_;
    LocalTensor<float> diagonal_;
    LocalTensor<float> transposed_;
    LocalTensor<float> zeros_;
};

}  // namespace belay::ops
