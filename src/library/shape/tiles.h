// Cuts a matrix into tiles that fit a slot of the temporary buffer, where their rows are packed.
#pragma once

#include "library/shape/rearrange.h"

namespace belay::library {

// Rows that start `pitch` elements apart.
struct PitchedRows {
    Operand first;
    uint64_t pitch;
};

// Several whole rows, or a part of one.
class MatrixTile {
public:
    // The caller holds up to `slots` values of 32 bits for each element. No tile crosses a multiple of `bandRows`.
    MatrixTile(const Scratch& scratch, uint64_t rows, uint64_t columns, uint32_t slots, uint64_t bandRows = UINT64_MAX);

    // Moves to the first tile, then to each further one.
    bool advance();
    // The most elements that a tile has: whole repeats of any type.
    uint64_t capacity() const { return capacity_; }
    uint64_t count() const { return rows * columns; }

    // The tile's elements, packed and aligned: where they are if they can be, or else in `slot`.
    Operand place(const PitchedRows& matrix, const Operand& slot) const;
    // The same, after copying them there.
    Operand load(const PitchedRows& matrix, const Operand& slot) const;
    // Does nothing if `packed` is the tile itself.
    void store(const PitchedRows& matrix, const Operand& packed) const;

    uint64_t firstRow = 0;
    uint64_t firstColumn = 0;
    uint64_t rows = 0;
    uint64_t columns = 0;

private:
    Operand cornerOf(const PitchedRows& matrix) const;
    void moveRows(const Operand& dst, uint64_t dstPitch, const Operand& src, uint64_t srcPitch) const;

    uint64_t allRows_;
    uint64_t allColumns_;
    uint64_t bandRows_;
    uint64_t capacity_;
};

}  // namespace belay::library
