// The shape of one call of the softmax family, checked.
#pragma once

#include "belay/library/softmax.h"
#include "library/rows/grid.h"
#include "library/softmax/room.h"

namespace belay::library::rows {

using device::SoftmaxHistory;
using device::SoftmaxSource;
using device::SoftmaxTotals;

class SoftmaxProblem {
public:
    // SoftmaxFlashV2 alone can pack its totals, and can be told to take the shape from the tiling.
    enum class Family : uint8_t { Plain, FlashV2 };

    // `totals` is null if the call has none.
    SoftmaxProblem(Core& core, const Operand& dst, const SoftmaxTotals* totals, const SoftmaxSource& source,
                   Family family = Family::Plain);

    const SoftmaxSize& size() const { return size_; }
    uint64_t counted() const { return counted_; }
    Packing packing() const { return packing_; }
    Matrix matrixOf(const Operand& operand) const { return {operand, size_.columns, panelRows_}; }
    // `slots` leaves out the tile that a source takes if it has to be converted or rearranged.
    Grid grid(const Scratch& scratch, Grid::Slots slots) const;
    void store(Grid& grid, const SoftmaxTotals& totals, const Array& sum, const Array& max) const;

private:
    SoftmaxSize size_;
    uint64_t counted_;
    uint64_t panelRows_;
    Packing packing_;
};

void requireHistory(Core& core, const SoftmaxHistory& history);
// Rows of NZ are made of whole panels.
void requirePanels(Core& core, uint64_t columns);

}  // namespace belay::library::rows
