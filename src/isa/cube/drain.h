// The instruction that empties L0C.
#pragma once

#include "isa/copy/atomic.h"
#include "isa/cube/quantize.h"

namespace belay::isa::cube {

// Strides are in bytes.
struct Drain {
    int64_t rows;
    int64_t columns;
    int64_t matrices = 1;

    int64_t srcPanel;  // to the next 16 columns
    int64_t srcRow = kSumRowBytes;
    int64_t srcMatrix = 0;

    // The destination keeps this many columns side by side: all in ND, those of a fractal in NZ, and one in DN.
    // Columns left over make a narrower group, whose rows are packed.
    int64_t groupColumns = 0;
    int64_t dstGroup = 0;
    int64_t dstRow = 0;
    int64_t dstMatrix = 0;

    // With two, the second goes to the same address in the second vector core's UB. Each has the shape above.
    int64_t halves = 1;
    int64_t srcHalf = 0;

    Conversion conversion;
    AtomicMode atomic = {};
};

inline constexpr int64_t kMaxDrainColumns = 4095;

// `table` is in the fixpipe buffer, and is read only if the conversion is per column.
void issueDrain(Core& core, const Operand& dst, const Operand& src, const Operand& table, const Drain& drain,
                uint8_t unitFlag);

}  // namespace belay::isa::cube
