// The cube cores' phase of a panel.
#pragma once

#include "ops/cholesky/kernel/batch.h"
#include "ops/common/kernel/cube_product.h"

namespace belay::ops {

class PanelCube {
public:
    __aicore__ PanelCube(TPipe& pipe, const Batch& batch) : batch_(batch), product_(pipe, batch.tiling.cube) {}

    // The part of D that these columns of L give. It is added to that of the columns before them.
    __aicore__ void update(int64_t panel, Slice depth) {
        const CholeskyTiling& tiling = batch_.tiling;
        const Slice rows = batch_.span(panel);
        const int64_t width = tiling.n - rows.first;
        const int64_t pieces = partsOf(width, tiling.cube.tileColumns);
        if (depth.first > 0) SetAtomicAdd<float>();
        for (int64_t item = GetBlockIdx(); item < tiling.matrices * pieces; item += GetBlockNum()) {
            const Slice piece = partAt(item % pieces, tiling.cube.tileColumns, width);
            const Place place = {item / pieces, rows, {rows.first + piece.first, piece.count}};
            const GlobalTensor<float> lower = batch_.work.at({place.matrix, {}, depth});
            const OperandLayout rowsOfL = {batch_.work.pitch};
            product_.multiply({lower, rowsOfL, place.rows}, {lower, rowsOfL, place.columns}, depth.count);
            product_.store(batch_.work.at(place), batch_.work.pitch);
        }
        SetAtomicNone();
    }

private:
    const Batch& batch_;
    CubeProduct<float> product_;
};

}  // namespace belay::ops
