#include "library/compose/tiler.h"

#include <algorithm>

#include "numeric/arithmetic.h"

namespace belay::library {

Tiler Tiler::packed(const Scratch& scratch, Extent whole, uint32_t slots, uint64_t step, uint64_t groupRows) {
    const uint64_t room = std::max(scratch.bytesLeft(), scratch.registerBytesLeft());
    const uint64_t fitting = room / bytesOf(ElementType::Float, std::max(slots, 1U)) / step * step;
    const uint64_t capacity = std::max(std::min(fitting, roundUp(whole.rows * whole.columns, step)), step);
    Tiler tiler(whole, {std::max<uint64_t>(capacity / std::max<uint64_t>(whole.columns, 1), 1), capacity}, Band::Whole,
                groupRows);
    tiler.capacity_ = capacity;
    return tiler;
}

bool Tiler::moveTo(uint64_t row, uint64_t column) {
    if (row >= whole_.rows || column >= whole_.columns) return false;
    first = {row, column};
    size = {std::min({full_.rows, whole_.rows - row, groupRows_ - row % groupRows_}),
            std::min(full_.columns, whole_.columns - column)};
    return true;
}

bool Tiler::advance() {
    if (size.rows == 0) return moveTo(0, 0);
    if (band_ != Band::Columns && moveTo(first.rows, first.columns + size.columns)) return true;
    return band_ != Band::Rows && moveTo(first.rows + size.rows, band_ == Band::Columns ? first.columns : 0);
}

bool Tiler::nextBand() {
    if (band_ == Band::Whole && size.rows != 0) return false;
    return moveTo(band_ == Band::Rows ? first.rows + size.rows : 0,
                  band_ == Band::Columns ? first.columns + size.columns : 0);
}

bool Tiler::bandIsOneTile() const {
    return (band_ == Band::Rows || full_.rows >= whole_.rows) &&
           (band_ == Band::Columns || full_.columns >= whole_.columns);
}

Operand Tiler::cornerOf(const PitchedRows& matrix) const {
    return from(matrix.first, first.rows * matrix.pitch + first.columns);
}

Operand Tiler::place(const PitchedRows& matrix, const Operand& slot) const {
    const Operand corner = cornerOf(matrix);
    const bool packed = (size.rows == 1 || matrix.pitch == size.columns) && corner.address % machine::kBlockBytes == 0;
    return packed ? corner : viewedAs(corner.type, slot);
}

Operand Tiler::load(const PitchedRows& matrix, const Operand& slot) const {
    const Operand packed = place(matrix, slot);
    moveRows(packed, size.columns, cornerOf(matrix), matrix.pitch);
    return packed;
}

void Tiler::store(const PitchedRows& matrix, const Operand& packed) const {
    moveRows(cornerOf(matrix), matrix.pitch, packed, size.columns);
}

void Tiler::moveRows(const Operand& dst, uint64_t dstPitch, const Operand& src, uint64_t srcPitch) const {
    if (dst.address == src.address) return;
    const auto bytes = [&](uint64_t elements) { return bytesOf(dst.type, elements); };
    rearrange(viewedAs(ElementType::Uint8, dst), src,
              {{size.rows, bytes(dstPitch), bytes(srcPitch)}, {bytes(size.columns), 1, 1}});
}

}  // namespace belay::library
