// The way of a base block from L0C to its place in C.
#pragma once

#include "library/matmul/engine.h"

namespace belay::matmul {

struct Sums {
    Operand values;
    int64_t pitch;                // rows in a column of fractals
    const Operand* quantFactors;  // in L1, or null
    uint8_t unitFlag;
};

inline int64_t writtenColumns(const Problem& problem, const Tile& tile) {
    // Padding to 32 one-byte values may reach past the fractals of L0C.
    return std::min(paddedColumns(*problem.descriptor, tile.width), roundUp(tile.width, kFractalRows));
}

// Whether Fixpipe can write C straight into UB, which takes whole blocks of 32 bytes.
bool suitsUb(const Problem& problem);

void writeResult(Core& core, const Problem& problem, const Tile& tile, const Sums& sums, const Output& output);

}  // namespace belay::matmul
