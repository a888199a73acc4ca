// What the host tells kernel/cube_product.h about a product.
#pragma once

#include "ops/common/launch.h"

namespace belay::ops {

// How an operand lies in global memory. Its depth is k, and its other axis, m or n, is its outer one.
struct OperandLayout {
    // ND: the elements from one row to the next. NZ: the rows of the matrix, with their padding.
    int64_t pitch = 0;
    bool isNz = false;
    bool rowsAreDepth = false;  // only for 16-bit types
};

// The sizes that fit each level of a cube core's memory, all multiples of 16.
struct CubeTiling {
    int64_t tileRows = 0;  // of the sums in L0C
    int64_t tileColumns = 0;
    int64_t chunkDepth = 0;  // of the operands in L1
    int64_t stepDepth = 0;   // of those in L0A and L0B; it divides chunkDepth
    int64_t sumBuffers = 0;  // 2 where L0C has the room
};

}  // namespace belay::ops
