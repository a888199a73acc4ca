// The copies and loads that take a piece of a factor from global memory to L1, and from there to L0.
#pragma once

#include "library/matmul/problem.h"

namespace belay::matmul {

// Fractals in L1, from the first element of a base block on.
struct Panel {
    Operand values;
    Operand index;  // of a sparse B
    int64_t pitch;  // rows in a column of fractals; of scales, fractals in a row of them
};

// A rectangle of a factor, along its outer axis and along K.
struct Window {
    int64_t outer;
    int64_t k;
    int64_t outerSize;
    int64_t kSize;
};

// The panel that a window takes when it starts at `at`.
Panel panelFor(const Factor& factor, const Window& window, const Operand& at);
// The part of a panel that starts so many elements into it.
Panel within(const Factor& factor, Panel panel, int64_t outer, int64_t k);

void copyToPanel(const Factor& factor, CubeFormat format, const Source& source, const Window& window, const Panel& to);
void copyIndexToPanel(const Source& index, const Window& window, const Panel& to);
// Consecutive elements, with zeros up to the end of their last 32 bytes.
void copyRow(const Operand& dst, const Operand& src, int64_t count);

// `outer` is what Mmad will be told for this factor.
void loadL0(Core& core, const Factor& factor, const Panel& from, int64_t outer, int64_t k, const Operand& to);
// The same with the scales, of which there are `scaleRows`. `k` is a whole number of their pairs.
void loadScaledL0(const Factor& factor, const Panel& from, const Panel& scales, int64_t scaleRows, int64_t outer,
                  int64_t k, const Operand& to);

inline Operand advancedBy(const Operand& operand, int64_t elements) {
    return operand.advanced(elements * bitsOf(operand.type) / 8);
}

}  // namespace belay::matmul
