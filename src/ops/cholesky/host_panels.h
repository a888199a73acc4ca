// Cholesky for one large matrix. The upper factor U is kept as panels of 16 columns that end at the diagonal. That is
// the layout of both operands of the micro-kernel, so nothing is packed while it is factored.
#pragma once

#include <cstdint>

#include "numeric/gemm.h"

namespace belay::ops {

inline constexpr int64_t kPanelWidth = numeric::kPanelColumns;

// Indices count panels, or blocks of 16 rows. The order is padded to whole panels with the identity.
struct Panels {
    int64_t n;
    float* data;

    static constexpr int64_t kBlockFloats = kPanelWidth * kPanelWidth;

    static constexpr int64_t countFor(int64_t order) { return (order + kPanelWidth - 1) / kPanelWidth; }
    static constexpr int64_t floatsBefore(int64_t panel) { return panel * (panel + 1) / 2 * kBlockFloats; }
    static constexpr int64_t floatsFor(int64_t order) {
        return floatsBefore(countFor(order)) + countFor(order) * kPanelWidth;
    }

    int64_t count() const { return countFor(n); }
    float* panel(int64_t index) const { return data + floatsBefore(index); }
    float& at(int64_t row, int64_t column) const {
        return panel(column / kPanelWidth)[row * kPanelWidth + column % kPanelWidth];
    }
    // Of the diagonal.
    float* reciprocals() const { return panel(count()); }
};

struct Span {
    int64_t first;
    int64_t end;
};

// How many panels a tile spans on this host.
int64_t panelsAtOnce();

// Finishes the blocks `rows` of each panel in `columns`, down to the diagonal. All blocks above `rows` have been
// subtracted from them, and the panels `rows` are finished first.
void finishBlocks(const Panels& u, Span rows, Span columns);
// The same for one block of at most panelsAtOnce() panels, given that all panels before them and all blocks above are
// finished, and that nothing has been subtracted yet.
void finishBlockRow(const Panels& u, int64_t block, Span columns);
// Subtracts what the finished blocks `finished` contribute to the blocks `rows` of the panels `columns`.
void updateBlocks(const Panels& u, Span finished, Span rows, Span columns);
// Writes the rows of one block of U, or of its transpose, in full: zero outside the triangle.
void storeFactorRows(const Panels& u, bool upper, int64_t block, float* rows, int64_t pitch);

}  // namespace belay::ops
