#include "library/shape/tiles.h"

#include <algorithm>

#include "machine/vector/lanes.h"
#include "numeric/arithmetic.h"

namespace belay::library {

MatrixTile::MatrixTile(const Scratch& scratch, uint64_t allRows, uint64_t allColumns, uint32_t slots, uint64_t bandRows)
    : allRows_(allColumns != 0 ? allRows : 0), allColumns_(allColumns), bandRows_(bandRows) {
    constexpr uint64_t kRepeat = machine::lanesPerRepeat(ElementType::Half);
    const uint64_t room = std::max(scratch.bytesLeft(), scratch.registerBytesLeft());
    const uint64_t fitting = room / bytesOf(ElementType::Float, slots) / kRepeat * kRepeat;
    capacity_ = std::max(std::min(fitting, roundUp(allRows * allColumns, kRepeat)), kRepeat);
}

bool MatrixTile::advance() {
    firstColumn += columns;
    if (firstColumn == allColumns_) {
        firstColumn = 0;
        firstRow += rows;
    }
    if (firstRow == allRows_) return false;
    columns = std::min(allColumns_ - firstColumn, capacity_);
    rows = std::min(
        {std::max<uint64_t>(capacity_ / allColumns_, 1), allRows_ - firstRow, bandRows_ - firstRow % bandRows_});
    return true;
}

Operand MatrixTile::cornerOf(const PitchedRows& matrix) const {
    return from(matrix.first, firstRow * matrix.pitch + firstColumn);
}

Operand MatrixTile::place(const PitchedRows& matrix, const Operand& slot) const {
    const Operand corner = cornerOf(matrix);
    const bool packed = (rows == 1 || matrix.pitch == columns) && corner.address % machine::kBlockBytes == 0;
    return packed ? corner : viewedAs(corner.type, slot);
}

Operand MatrixTile::load(const PitchedRows& matrix, const Operand& slot) const {
    const Operand packed = place(matrix, slot);
    moveRows(packed, columns, cornerOf(matrix), matrix.pitch);
    return packed;
}

void MatrixTile::store(const PitchedRows& matrix, const Operand& packed) const {
    moveRows(cornerOf(matrix), matrix.pitch, packed, columns);
}

void MatrixTile::moveRows(const Operand& dst, uint64_t dstPitch, const Operand& src, uint64_t srcPitch) const {
    if (dst.address == src.address) return;
    const auto bytes = [&](uint64_t elements) { return bytesOf(dst.type, elements); };
    rearrange(viewedAs(ElementType::Uint8, dst), src,
              {{rows, bytes(dstPitch), bytes(srcPitch)}, {bytes(columns), 1, 1}});
}

}  // namespace belay::library
