// Reductions made of element-wise instructions with a count, which every type and operation has.
#pragma once

#include "library/rows/plane.h"

namespace belay::library::rows {

// The rows of a source may start at any element, if it needs no conversion.
class Fold {
public:
    // The arithmetic is in `working`.
    Fold(Scratch scratch, VectorOp op, ElementType working);

    void eachColumn(const Operand& dst, const Operand& src, uint64_t stride, Extent extent);
    void eachRow(const Operand& dst, const Operand& src, uint64_t stride, Extent extent);

private:
    Operand fetch(const Operand& src, uint64_t count);
    void put(const Operand& dst, const Operand& src, uint64_t count) const;
    void absorb(const Operand& src, uint64_t count, bool first);
    // Leaves in total_ the reduction of the pieces of `unit` elements that make up `count`. The last may be short.
    void foldPieces(const Operand& src, uint64_t count, uint64_t unit);

    VectorOp op_;
    ElementType working_;
    uint64_t capacity_;  // elements in each of the three
    Operand total_;
    Operand stage_;
    Operand offsets_;
    uint64_t listed_ = 0;
    Operand blocks_;
    Operand blockOffsets_;
};

}  // namespace belay::library::rows
