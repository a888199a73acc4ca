#include "library/reduce/fold.h"

#include "isa/vector/lanes.h"
#include "library/rows/room.h"
#include "numeric/arithmetic.h"

namespace belay::library::rows {
namespace {

using machine::kBlockBytes;

// The results of this many rows fill whole blocks, whatever their type.
constexpr uint64_t kRowsAtOnce = kBlockBytes;
constexpr uint64_t kMaxCapacity = 8192;

}  // namespace

Fold::Fold(Scratch scratch, VectorOp op, ElementType working) : op_(op), working_(working) {
    const uint64_t room = bytesToPlanWith(scratch) - kRowsAtOnce * (kBlockBytes + sizeof(uint32_t));
    capacity_ = std::min(room / (2 * bytesOf(working) + sizeof(uint32_t)) / kBlockBytes * kBlockBytes, kMaxCapacity);
    total_ = scratch.take(working, capacity_);
    stage_ = scratch.take(working, capacity_);
    offsets_ = scratch.take(ElementType::Int32, capacity_);
    blocks_ = scratch.take(working, kRowsAtOnce * isa::lanesPerBlock(working));
    blockOffsets_ = scratch.take(ElementType::Int32, kRowsAtOnce);
}

Operand Fold::fetch(const Operand& src, uint64_t count) {
    if (src.type != working_) {
        library::convert(stage_, src, count);
        return stage_;
    }
    if (src.address % kBlockBytes == 0) return src;
    if (count > listed_) {
        listOffsets(offsets_, bytesOf(working_), count);
        listed_ = count;
    }
    gather(stage_, src, offsets_, count);
    return stage_;
}

// The larger of an element and itself is a copy that every type has.
void Fold::put(const Operand& dst, const Operand& src, uint64_t count) const {
    if (dst.type != src.type) return library::convert(dst, src, count);
    library::apply(VectorOp::Max, dst, src, src, count);
}

void Fold::absorb(const Operand& src, uint64_t count, bool first) {
    if (first) return put(total_, src, count);
    library::apply(op_, total_, total_, src, count);
}

void Fold::foldPieces(const Operand& src, uint64_t count, uint64_t unit) {
    // Whole blocks of the source, whose elements may be narrower.
    const uint64_t step = std::max<uint64_t>(unit, isa::lanesPerBlock(src.type));
    const uint64_t chunk = capacity_ / step * step;
    for (uint64_t done = 0; done < count; done += chunk) {
        const uint64_t length = std::min(chunk, count - done);
        absorb(fetch(from(src, done), length), length, done == 0);
    }
    for (uint64_t left = std::min(chunk, count); left > unit;) {
        const uint64_t kept = ceilDiv(ceilDiv(left, unit), 2) * unit;
        absorb(from(total_, kept), left - kept, false);
        left = kept;
    }
}

void Fold::eachColumn(const Operand& dst, const Operand& src, uint64_t stride, Extent extent) {
    if (bytesOf(src.type, stride) % kBlockBytes == 0 && 2 * stride <= capacity_) {
        foldPieces(src, (extent.rows - 1) * stride + extent.columns, stride);
        return put(dst, total_, extent.columns);
    }
    for (uint64_t column = 0; column < extent.columns; column += capacity_) {
        const uint64_t length = std::min(capacity_, extent.columns - column);
        for (uint64_t row = 0; row < extent.rows; ++row)
            absorb(fetch(from(src, row * stride + column), length), length, row == 0);
        put(from(dst, column), total_, length);
    }
}

// Each row is folded to one block. Then lane after lane is gathered from the blocks of many rows.
void Fold::eachRow(const Operand& dst, const Operand& src, uint64_t stride, Extent extent) {
    const uint64_t perBlock = isa::lanesPerBlock(working_);
    const uint64_t lanes = std::min(perBlock, extent.columns);
    listOffsets(blockOffsets_, kBlockBytes, kRowsAtOnce);
    for (uint64_t first = 0; first < extent.rows; first += kRowsAtOnce) {
        const uint64_t count = std::min(kRowsAtOnce, extent.rows - first);
        for (uint64_t row = 0; row < count; ++row) {
            foldPieces(from(src, (first + row) * stride), extent.columns, perBlock);
            put(from(blocks_, row * perBlock), total_, lanes);
        }
        for (uint64_t lane = 0; lane < lanes; ++lane) {
            gather(stage_, from(blocks_, lane), blockOffsets_, count);
            absorb(stage_, count, lane == 0);
        }
        put(from(dst, first), total_, count);
    }
}

}  // namespace belay::library::rows
