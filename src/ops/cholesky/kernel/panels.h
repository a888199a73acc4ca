// Large matrices, in square tiles. Panel p is a row of tiles of the upper factor U = L', and takes three phases:
//
//     update    D[j] = L[p, <p] L[j, <p]'          for j >= p, on the cube cores
//     diagonal  U[p, p] = chol(A[p, p] - D[p])     on one vector core for each matrix
//     strips    U[p, j] = U[p, p]' \ (A[p, j] - D[j])    for j > p, on all vector cores
//
// The cube reads rows of L. An upper factorization therefore keeps L too, in the other triangle of the output, and
// clears each row of tiles after its last use.
#pragma once

#include "ops/cholesky/kernel/pivots.h"
#include "ops/cholesky/kernel/tile_math.h"
#include "ops/common/kernel/cube_product.h"
#include "ops/common/kernel/transpose.h"

namespace belay::ops {

struct Batch {
    const CholeskyTiling& tiling;
    GlobalTensor<float> self;
    GlobalTensor<float> out;
    GlobalTensor<float> updates;  // D, as rows of length n

    __aicore__ int64_t panels() const { return partsOf(tiling.n, kCholeskyTile); }
    __aicore__ Slice tile(int64_t index) const { return partAt(index, kCholeskyTile, tiling.n); }
    __aicore__ int64_t offset(int64_t matrix, int64_t row, int64_t column) const {
        return (matrix * tiling.n + row) * tiling.n + column;
    }
    __aicore__ GlobalTensor<float> update(int64_t matrix, int64_t column) const {
        return updates[matrix * tiling.updateFloatsPerMatrix() + column];
    }
};

class PanelCube {
public:
    __aicore__ PanelCube(TPipe& pipe, const Batch& batch) : batch_(batch), product_(pipe, batch.tiling.cube) {}

    __aicore__ void update(int64_t panel) {
        const CholeskyTiling& tiling = batch_.tiling;
        const Slice rows = batch_.tile(panel);
        const OperandLayout rowsOfL = {tiling.n};
        const int64_t pieces = partsOf(tiling.n - rows.first, tiling.cube.tileColumns);
        for (int64_t item = GetBlockIdx(); item < tiling.matrices * pieces; item += GetBlockNum()) {
            const int64_t matrix = item / pieces;
            const GlobalTensor<float> lower = batch_.out[batch_.offset(matrix, 0, 0)];
            Slice columns = partAt(item % pieces, tiling.cube.tileColumns, tiling.n - rows.first);
            columns.first += rows.first;
            product_.multiply({lower, rowsOfL, rows}, {lower, rowsOfL, columns}, rows.first);
            product_.store(batch_.update(matrix, columns.first), tiling.n);
        }
    }

private:
    const Batch& batch_;
    CubeProduct<float> product_;
};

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
        order<HardEvent::V_MTE3>();
    }

    __aicore__ void factorDiagonals(int64_t panel, PivotWatch& pivots) const {
        const Slice span = batch_.tile(panel);
        for (int64_t matrix = GetBlockIdx(); matrix < batch_.tiling.matrices; matrix += cores()) {
            const Place place = {matrix, span, span};
            loadRemainder(place);
            math_.factor(tile_, span.count);
            if (batch_.tiling.upper) {
                storeUpper(place);
            } else {
                storeLower(place);
            }
            order<HardEvent::V_S>();
            pivots.inspect(matrix, tile_, kCholeskyTile + 1, span);
        }
    }

    // The cores count backwards here, so that this falls to those without a diagonal tile.
    __aicore__ void clearOtherTriangle(int64_t panel) const {
        for (int64_t item = cores() - 1 - GetBlockIdx(); item < batch_.tiling.matrices * panel; item += cores()) {
            const Place above = {item / panel, batch_.tile(item % panel), batch_.tile(panel)};
            store(batch_.tiling.upper ? above.mirrored() : above, zeros_);
        }
    }

    __aicore__ void solveStrips(int64_t panel) const {
        const Slice rows = batch_.tile(panel);
        const int64_t strips = batch_.panels() - panel - 1;
        for (int64_t item = GetBlockIdx(); item < batch_.tiling.matrices * strips; item += cores()) {
            const Place place = {item / strips, rows, batch_.tile(panel + 1 + item % strips)};
            loadRemainder(place);
            loadAsUpper(diagonal_, batch_.out, {place.matrix, rows, rows});
            math_.solve(tile_, diagonal_, place.columns.count);
            if (batch_.tiling.upper) storeUpper(place);
            storeLower(place);
        }
    }

private:
    static constexpr int64_t kTileSize = kCholeskyTile * kCholeskyTile;

    struct Place {
        int64_t matrix;
        Slice rows;
        Slice columns;

        __aicore__ Place mirrored() const { return {matrix, columns, rows}; }
    };

    __aicore__ int64_t cores() const { return batch_.tiling.vectorCores(); }
    __aicore__ int64_t offsetOf(const Place& place) const {
        return batch_.offset(place.matrix, place.rows.first, place.columns.first);
    }
    __aicore__ Rows rowsOf(const Place& place) const {
        return {place.rows.count, place.columns.count, batch_.tiling.n, kCholeskyTile};
    }

    // A lower factorization finds the tile on the other side of the diagonal.
    __aicore__ void loadAsUpper(const LocalTensor<float>& to, const GlobalTensor<float>& from,
                                const Place& place) const {
        const bool upper = batch_.tiling.upper;
        const Place stored = upper ? place : place.mirrored();
        order<HardEvent::V_MTE2>();
        loadRows(upper ? to : transposed_, from[offsetOf(stored)], rowsOf(stored));
        order<HardEvent::MTE2_V>();
        if (!upper) transpose(to, kCholeskyTile, transposed_, kCholeskyTile, stored.rows.count, stored.columns.count);
    }

    // Leaves A - D in tile_.
    __aicore__ void loadRemainder(const Place& place) const {
        order<HardEvent::MTE3_MTE2>();
        loadAsUpper(tile_, batch_.self, place);
        if (place.rows.first == 0) return;
        loadRows(update_, batch_.update(place.matrix, place.columns.first), rowsOf(place));
        order<HardEvent::MTE2_V>();
        PipeBarrier<PIPE_V>();
        Sub(tile_, tile_, update_, place.columns.count, place.rows.count, BinaryRepeatParams());
    }

    __aicore__ void store(const Place& place, const LocalTensor<float>& from) const {
        storeRows(batch_.out[offsetOf(place)], from, rowsOf(place));
    }

    __aicore__ void storeUpper(const Place& place) const {
        order<HardEvent::V_MTE3>();
        store(place, tile_);
    }

    __aicore__ void storeLower(const Place& place) const {
        transpose(transposed_, kCholeskyTile, tile_, kCholeskyTile, place.rows.count, place.columns.count);
        order<HardEvent::V_MTE3>();
        store(place.mirrored(), transposed_);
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
