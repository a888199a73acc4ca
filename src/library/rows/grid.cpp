#include "library/rows/grid.h"

#include <algorithm>

#include "isa/vector/lanes.h"
#include "library/rows/room.h"
#include "numeric/arithmetic.h"

namespace belay::library::rows {
namespace {

using enum ElementType;
using machine::kBlockBytes;

// One repeat then holds a value for each row.
constexpr uint64_t kMaxTileRows = kRepeatFloats;
// Larger tiles save no instructions worth having, and fall out of the host's cache.
constexpr uint64_t kMaxTileFloats = 8192;

bool has(Varies varies, Varies bit) { return (static_cast<int>(varies) & static_cast<int>(bit)) != 0; }

// Calls visit(part of the matrix, first column in the tile, extent).
template <typename Visit>
void forEachPanel(const Matrix& matrix, Extent first, Extent tile, const Visit& visit) {
    if (matrix.panelRows == 0) return visit(Plane{matrix.origin, matrix.stride}.at(first.rows, first.columns), 0, tile);
    for (uint64_t column = 0; column < tile.columns; column += kPanelColumns) {
        const Plane panel{from(matrix.origin, (first.columns + column) * matrix.panelRows), kPanelColumns};
        visit(panel.at(first.rows, 0), column,
              Extent{tile.rows, std::min<uint64_t>(kPanelColumns, tile.columns - column)});
    }
}

// As much of a row as fits, then as many rows.
Extent largestTile(Extent extent, uint64_t room, Grid::Slots slots) {
    Extent full{};
    const auto fits = [&](uint64_t rows, uint64_t columns) {
        const uint64_t floats = rows * (slots.tiles * columns + reductionWork(Float, columns)) +
                                slots.perColumn * columns +
                                roundUp(rows, kBlockFloats) * (slots.perRow * kBlockFloats + 3);
        return rows * columns <= kMaxTileFloats && bytesOf(Float, floats) <= room;
    };
    full.columns = roundUp(extent.columns, kBlockFloats);
    for (uint64_t parts = 2; full.columns > kRepeatFloats && !fits(1, full.columns); ++parts)
        full.columns = roundUp(ceilDiv(extent.columns, parts), kRepeatFloats);
    full.rows = std::clamp<uint64_t>(std::min(extent.rows, kMaxTileFloats / full.columns), 1, kMaxTileRows);
    while (full.rows > 1 && !fits(full.rows, full.columns)) --full.rows;
    if (full.rows < extent.rows && full.rows > kBlockFloats) full.rows -= full.rows % kBlockFloats;
    return full;
}

}  // namespace

Array& Array::operator=(Array&& other) noexcept {
    plane_ = other.plane_;
    varies_ = other.varies_;
    std::swap(slot_, other.slot_);
    return *this;
}

Array::~Array() { grid_->inUse_ &= ~slot_; }

Grid::Grid(Scratch scratch, Extent extent, uint64_t counted, Slots slots, Unit unit)
    : tiler_(extent, largestTile(extent, bytesToPlanWith(scratch), slots), unit), counted_(counted) {
    const Extent full = tiler_.full();
    uint32_t taken = 0;
    const auto take = [&](uint32_t count, uint64_t floats) {
        const uint32_t bits = ((1U << count) - 1) << taken;
        for (; count > 0; --count) slots_[taken++] = scratch.take(Float, floats);
        return bits;
    };
    const uint64_t rows = roundUp(full.rows, kBlockFloats);
    suited_[static_cast<int>(Varies::ByBoth)] = take(slots.tiles, full.rows * full.columns);
    suited_[static_cast<int>(Varies::ByColumn)] = take(slots.perColumn, full.columns);
    suited_[static_cast<int>(Varies::ByRow)] = take(slots.perRow, rows * kBlockFloats);
    suited_[static_cast<int>(Varies::Never)] = suited_[static_cast<int>(Varies::ByRow)];
    work_ = scratch.take(Float, full.rows * reductionWork(Float, full.columns));
    packed_ = scratch.take(Float, rows);
    staged_ = scratch.take(Float, rows);
    offsets_ = scratch.take(Int32, rows);
}

Extent Grid::extentOf(Varies varies) const {
    return {has(varies, Varies::ByRow) ? tiler_.size.rows : 1,
            has(varies, Varies::ByColumn) ? tiler_.size.columns : kBlockFloats};
}

Array Grid::unset(Varies varies) {
    const uint32_t free = suited_[static_cast<int>(varies)] & ~inUse_;
    if (free == 0) Core::running()->unsupported("a formula of so many values");
    const int index = std::countr_zero(free);
    inUse_ |= 1U << index;
    return {*this, {slots_[index], roundUp(extentOf(varies).columns, kBlockFloats)}, varies, 1U << index};
}

Array Grid::loaded(const Plane& source, Varies varies) {
    if (source.origin.type == Float) return {*this, source, varies, 0};
    Array value = unset(varies);
    convert(value.plane_, source, extentOf(varies));
    return value;
}

Array Grid::load(const Matrix& matrix) {
    if (matrix.panelRows == 0)
        return loaded(Plane{matrix.origin, matrix.stride}.at(tiler_.first.rows, tiler_.first.columns), Varies::ByBoth);
    Array value = unset(Varies::ByBoth);
    forEachPanel(matrix, tiler_.first, tiler_.size, [&](const Plane& panel, uint64_t column, Extent extent) {
        convert(value.plane_.at(0, column), panel, extent);
    });
    return value;
}

void Grid::store(const Matrix& matrix, const Array& value) {
    forEachPanel(matrix, tiler_.first, tiler_.size, [&](const Plane& panel, uint64_t column, Extent extent) {
        convert(panel, value.plane_.at(0, column), extent);
    });
}

Array Grid::spreadOut(const Operand& values, Varies varies) {
    Array value = unset(varies);
    spreadOverBlocks(value.plane_.origin, values, extentOf(varies).rows);
    return value;
}

Array Grid::loadPerRow(const Operand& values, Packing packing) {
    if (packing == Packing::Blocks)
        return loaded(Plane{values, isa::lanesPerBlock(values.type)}.at(tiler_.first.rows, 0), Varies::ByRow);
    Operand band = from(values, tiler_.first.rows);
    if (band.address % kBlockBytes != 0) {
        listOffsets(offsets_, bytesOf(values.type), tiler_.size.rows);
        gather(viewedAs(values.type, staged_), band, offsets_, tiler_.size.rows);
        band = viewedAs(values.type, staged_);
    }
    library::convert(packed_, band, tiler_.size.rows);
    return spreadOut(packed_, Varies::ByRow);
}

void Grid::storePerRow(const Operand& values, const Array& value, Packing packing) {
    const uint64_t first = has(value.varies_, Varies::ByRow) ? tiler_.first.rows : 0;
    const uint64_t rows = extentOf(value.varies_).rows;
    const uint32_t perBlock = isa::lanesPerBlock(values.type);
    if (packing == Packing::Blocks) {
        const Plane blocks{value.plane_.origin, value.plane_.stride, perBlock > kBlockFloats};
        return convert(Plane{values, perBlock}.at(first, 0), blocks, {rows, perBlock});
    }
    // Only a reduction writes single elements at any address.
    if (values.type == Float) return reduceRows(VectorOp::Max, from(values, first), value.plane_, {rows, 1}, work_);
    const Array narrowed = unset(value.varies_);
    const Plane blocks{viewedAs(values.type, narrowed.plane_.origin), perBlock};
    convert(blocks, value.plane_, {rows, 1});
    reduceRows(VectorOp::Max, from(values, first), blocks, {rows, 1}, work_);
}

Array Grid::loadPerColumn(const Operand& values) {
    return loaded({from(values, tiler_.first.columns), 0}, Varies::ByColumn);
}

void Grid::storePerColumn(const Operand& values, const Array& value) {
    convert({from(values, tiler_.first.columns), 0}, value.plane_, extentOf(Varies::ByColumn));
}

Array Grid::apply(VectorOp op, Array x, double scalar) {
    const Plane source = x.plane_;
    Array result = x.slot_ != 0 ? std::move(x) : unset(x.varies_);
    rows::apply(op, result.plane_, source, extentOf(result.varies_), scalar);
    return result;
}

Array Grid::apply(VectorOp op, Array x, Array y) {
    const auto varies = static_cast<Varies>(static_cast<int>(x.varies_) | static_cast<int>(y.varies_));
    const auto broadcast = [&](const Array& value) {
        return Plane{value.plane_.origin, has(value.varies_, Varies::ByRow) ? value.plane_.stride : 0,
                     has(varies, Varies::ByColumn) && !has(value.varies_, Varies::ByColumn)};
    };
    const Plane first = broadcast(x);
    const Plane second = broadcast(y);
    // Parameters would keep their slots until the caller's whole expression ends.
    Array sources[] = {std::move(x), std::move(y)};
    Array* const spent = std::find_if(sources, sources + 2,
                                      [&](const Array& value) { return value.slot_ != 0 && value.varies_ == varies; });
    Array result = spent != sources + 2 ? std::move(*spent) : unset(varies);
    rows::apply(op, result.plane_, first, second, extentOf(varies));
    return result;
}

Array Grid::reciprocal(Array x) {
    Array ones = unset(x.varies_);
    fill(ones.plane_.origin, 1, extentOf(x.varies_).rows * ones.plane_.stride);
    return apply(VectorOp::Div, std::move(ones), std::move(x));
}

// The second half of the rows onto the first, until one is left.
Array Grid::addUpRows(Array value) {
    if (value.slot_ == 0 && tiler_.size.rows > 1) value = apply(VectorOp::Muls, value, 1);
    const Plane& plane = value.plane_;
    for (uint64_t left = tiler_.size.rows; left > 1; left -= left / 2)
        rows::apply(VectorOp::Add, plane, plane, plane.at(left - left / 2, 0), {left / 2, tiler_.size.columns});
    Array sums = unset(Varies::ByColumn);
    convert(sums.plane_, plane, extentOf(Varies::ByColumn));
    return sums;
}

void Grid::absorb(VectorOp op, Array value, std::optional<Array>& total) {
    const auto include = [&](Array part) { total = total ? apply(op, std::move(*total), part) : std::move(part); };
    if (tiler_.band() == Unit::Columns) return include(addUpRows(std::move(value)));
    if (tiler_.first.columns >= counted_) return;
    reduceRows(op, packed_, value.plane_,
               {tiler_.size.rows, std::min(tiler_.size.columns, counted_ - tiler_.first.columns)}, work_);
    if (tiler_.band() == Unit::Rows) return include(spreadOut(packed_, Varies::ByRow));
    reduceRows(op, staged_, {packed_, 0}, {1, tiler_.size.rows}, work_);
    include(spreadOut(staged_, Varies::Never));
}

namespace {

Array combined(VectorOp op, Array& x, Array& y) {
    Grid& grid = x.grid();
    return grid.apply(op, std::move(x), std::move(y));
}

Array mapped(VectorOp op, Array& x, double scalar = 0) {
    Grid& grid = x.grid();
    return grid.apply(op, std::move(x), scalar);
}

}  // namespace

Array operator+(Array x, Array y) { return combined(VectorOp::Add, x, y); }
Array operator-(Array x, Array y) { return combined(VectorOp::Sub, x, y); }
Array operator*(Array x, Array y) { return combined(VectorOp::Mul, x, y); }
Array operator/(Array x, Array y) { return combined(VectorOp::Div, x, y); }
Array operator+(Array x, double y) { return mapped(VectorOp::Adds, x, y); }
Array operator*(Array x, double y) { return mapped(VectorOp::Muls, x, y); }
Array max(Array x, Array y) { return combined(VectorOp::Max, x, y); }
Array exp(Array x) { return mapped(VectorOp::Exp, x); }
Array log(Array x) { return mapped(VectorOp::Ln, x); }

Array square(Array x) {
    Array again = x;
    return combined(VectorOp::Mul, x, again);
}

Array inverseRoot(Array x) { return x.grid().reciprocal(mapped(VectorOp::Sqrt, x)); }

}  // namespace belay::library::rows
