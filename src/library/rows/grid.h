// Formulas over the rows and columns of a matrix, in float. The matrix is cut into tiles that fit the temporary buffer,
// however small that is, and values per row or per column broadcast over a tile as they do in NumPy.
#pragma once

#include <optional>
#include <utility>

#include "library/rows/plane.h"

namespace belay::library::rows {

inline constexpr uint32_t kPanelColumns = 16;

// An operand of the caller's. ND has `stride` elements in a row. NZ has panels of 16 columns and `panelRows` rows.
struct Matrix {
    Operand origin;
    uint64_t stride;
    uint64_t panelRows = 0;
};

// How a caller's tensor holds a value for each row.
enum class Packing : uint8_t { Blocks, Elements };

// What a value differs by, as bits.
enum class Varies : uint8_t { Never = 0, ByRow = 1, ByColumn = 2, ByBoth = 3 };

class Grid;

// A value in the current tile. It holds a slot until it goes, and an operator reuses the slot of a temporary. A copy
// only borrows the original's.
class Array {
public:
    Array(const Array& other) : grid_(other.grid_), plane_(other.plane_), varies_(other.varies_) {}
    Array(Array&& other) noexcept : Array(other) { slot_ = std::exchange(other.slot_, 0); }
    Array& operator=(Array&& other) noexcept;
    ~Array();

    Grid& grid() const { return *grid_; }
    // Unless the value differs by column, a row of it is one block.
    const Plane& plane() const { return plane_; }

private:
    friend class Grid;
    Array(Grid& grid, const Plane& plane, Varies varies, uint32_t slot)
        : grid_(&grid), plane_(plane), varies_(varies), slot_(slot) {}

    Grid* grid_;
    Plane plane_;
    Varies varies_;
    uint32_t slot_ = 0;  // its bit in Grid::inUse_, or 0
};

class Grid {
public:
    // What gives one result of a reduction. advance() steps through those, and the other calls through what is in them.
    using Unit = Tiler::Band;

    // How many values of each sort a formula holds at once.
    struct Slots {
        uint32_t tiles;
        uint32_t perRow;
        uint32_t perColumn;
    };

    // Columns from `counted` on are padding: they are computed, but reductions leave them out.
    Grid(Scratch scratch, Extent extent, uint64_t counted, Slots slots, Unit unit = Unit::Rows);
    Grid(const Grid&) = delete;
    Grid& operator=(const Grid&) = delete;

    // Moves to the first band of rows or of columns, then to each further one.
    bool advance() { return tiler_.nextBand(); }
    template <typename Visit>
    void forEachTile(Visit&& visit) {
        tiler_.restartBand();
        do visit();
        while (tiler_.advance());
    }
    // With Add or Max, over what formula() gives for each tile of the band.
    template <typename Formula>
    Array reduce(VectorOp op, Formula&& formula) {
        std::optional<Array> total;
        forEachTile([&] { absorb(op, formula(), total); });
        return std::move(*total);
    }
    template <typename Formula>
    Array sum(Formula&& formula) {
        return reduce(VectorOp::Add, formula);
    }

    bool bandIsOneTile() const { return tiler_.bandIsOneTile(); }
    uint64_t firstColumn() const { return tiler_.first.columns; }
    Extent tile() const { return tiler_.size; }

    // What they give may be the caller's own memory, which a store can change.
    Array load(const Matrix& matrix);
    Array loadPerRow(const Operand& values, Packing packing);
    Array loadPerColumn(const Operand& values);
    void store(const Matrix& matrix, const Array& value);
    void storePerRow(const Operand& values, const Array& value, Packing packing);
    void storePerColumn(const Operand& values, const Array& value);

    Array unset(Varies varies);
    Array apply(VectorOp op, Array x, double scalar = 0);
    Array apply(VectorOp op, Array x, Array y);
    Array reciprocal(Array x);

private:
    friend class Array;
    static constexpr uint32_t kMaxSlots = 32;

    Extent extentOf(Varies varies) const;
    Array loaded(const Plane& source, Varies varies);
    Array spreadOut(const Operand& values, Varies varies);
    Array addUpRows(Array value);
    void absorb(VectorOp op, Array value, std::optional<Array>& total);

    Tiler tiler_;
    uint64_t counted_;
    // Each has an element for each row of a tile.
    Operand packed_;
    Operand staged_;
    Operand offsets_;
    Operand work_;
    Operand slots_[kMaxSlots];
    uint32_t suited_[4] = {};  // by Varies, one bit for each slot
    uint32_t inUse_ = 0;
};

// A formula that several passes over a band need. It is worked out once if the band is one tile, and else each time.
template <typename Formula>
class Shared {
public:
    Shared(Grid& grid, Formula formula) : grid_(grid), formula_(formula) {}

    Array operator()() {
        if (!grid_.bandIsOneTile()) return formula_();
        if (!kept_) kept_.emplace(formula_());
        return *kept_;
    }

private:
    Grid& grid_;
    Formula formula_;
    std::optional<Array> kept_;
};

Array operator+(Array x, Array y);
Array operator-(Array x, Array y);
Array operator*(Array x, Array y);
Array operator/(Array x, Array y);
Array operator+(Array x, double y);
Array operator*(Array x, double y);
Array max(Array x, Array y);
Array exp(Array x);
Array log(Array x);
Array square(Array x);
Array inverseRoot(Array x);

}  // namespace belay::library::rows
