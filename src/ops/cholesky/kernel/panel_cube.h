// The cube cores' phase of a panel.
#pragma once

#include "ops/cholesky/kernel/batch.h"
#include "ops/common/kernel/cube_product.h"

namespace belay::ops {

class PanelCube {
public:
    __aicore__ PanelCube(TPipe& pipe, const Batch& batch) : batch_(batch), product_(pipe, batch.tiling.cube) {}

    __aicore__ void update(int64_t panel) {
        const CholeskyTiling& tiling = batch_.tiling;
        const Slice rows = batch_.span(panel);
        const int64_t width = tiling.n - rows.first;
        const int64_t pieces = partsOf(width, tiling.cube.tileColumns);
        for (int64_t item = GetBlockIdx(); item < tiling.matrices * pieces; item += GetBlockNum()) {
            const Slice piece = partAt(item % pieces, tiling.cube.tileColumns, width);
            const Place place = {item / pieces, rows, {rows.first + piece.first, piece.count}};
            product_.multiply(rowsOfL(place.matrix, place.rows), rowsOfL(place.matrix, place.columns), rows.first);
            product_.store(batch_.work.at(Batch::updateFor(place)), batch_.work.pitch);
        }
    }

private:
    __aicore__ CubeOperand<float> rowsOfL(int64_t matrix, Slice rows) const {
        return {batch_.work.at({matrix, {}, {}}), {batch_.work.pitch}, rows};
    }

    const Batch& batch_;
    CubeProduct<float> product_;
};

}  // namespace belay::ops
