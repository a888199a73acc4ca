// Basic vector instructions over rows that lie a stride apart. Each function ends with a barrier and a reset mask.
#pragma once

#include "library/compose/tiler.h"

namespace belay::library::rows {

inline constexpr uint32_t kBlockFloats = 8;
inline constexpr uint32_t kRepeatFloats = 64;

// Every row starts on a block.
struct Plane {
    Operand origin;
    uint64_t stride;      // in elements; with 0, all rows are the same one
    bool spread = false;  // a row is one block, repeated along it

    Plane at(uint64_t row, uint64_t column) const {
        return {from(origin, row * stride + (spread ? 0 : column)), stride, spread};
    }
};

// `scalar` is for the operations that take one.
void apply(VectorOp op, const Plane& dst, const Plane& src, Extent extent, double scalar = 0);
void apply(VectorOp op, const Plane& dst, const Plane& src0, const Plane& src1, Extent extent);
// To or from float, or from float to float.
void convert(const Plane& dst, const Plane& src, Extent extent);

// The elements of work space that reduceRows needs for each row.
uint64_t reductionWork(ElementType type, uint64_t columns);
// Add, Max or Min of each row, as a tree of neighbours. The results go `dstStride` elements apart from any address.
void reduceRows(VectorOp op, const Operand& dst, const Plane& src, Extent extent, const Operand& work,
                uint64_t dstStride = 1);
// The eight sums of the blocks in the first 64 floats of each row, as one block of `dst`.
void sumBlocks(const Operand& dst, const Plane& src, uint64_t rows);
// One block of `dst` for each element. Both have room for a multiple of eight.
void spreadOverBlocks(const Operand& dst, const Operand& src, uint64_t count);

// The offsets of `count` elements that lie `step` bytes apart.
void listOffsets(const Operand& offsets, uint64_t step, uint64_t count);
// `src` may be at any element.
void gather(const Operand& dst, const Operand& src, const Operand& offsets, uint64_t count);

}  // namespace belay::library::rows
