// The instruction behind the 3D loads. It takes a tile of the matrix that has a row for each position of a filter on
// a feature map, and a column for each element under the filter.
#pragma once

#include "isa/cube/fractal_walk.h"

namespace belay::isa::cube {

struct Unfolding {
    // The height or the width of the feature map.
    struct Dimension {
        int32_t size;
        int32_t padBefore;
        int32_t taps;
        int32_t stride;
        int32_t dilation;
        int32_t positions;

        bool isIdentity() const {
            return taps == 1 && padBefore == 0 && positions == size && (stride == 1 || size == 1);
        }
    };
    // The tile's rows, or its columns in blocks of 32 bytes. Each repeat starts a new fractal.
    struct Extent {
        int32_t first;
        int32_t count;
        int32_t repeats = 1;
        int32_t repeatStride = 0;
    };

    Dimension height;
    Dimension width;
    int32_t channelBytes;
    Extent rows;
    Extent blocks;
    uint32_t padding;   // four bytes of the value outside the map
    uint32_t boundary;  // where addresses in L1 wrap around, or 0
    uint32_t transposedBits;
    FractalWalk::Grid dst;

    // The tile's size in fractals, then that of what is written.
    int64_t tileDown() const { return rows.repeats * blocksOf(rows.count, kRows); }
    int64_t tileAcross() const { return int64_t{blocks.repeats} * blocks.count; }
    int64_t dstDown() const;
    int64_t dstAcross() const;
};

void issueUnfolding(Core& core, const Operand& dst, const Operand& src, const Unfolding& unfolding);

}  // namespace belay::isa::cube
