// The micro-kernel, swept down one panel of the result.
#pragma once

#include "numeric/gemm_pack.h"

namespace belay::numeric {

// C = start + A * B for `rows` rows and at most kTileColumns columns.
struct PanelProduct {
    int64_t rows;
    int64_t columns;
    int64_t depth;
    const float* a;  // packed
    const void* b;   // [depth][kTileColumns] of bType, readable to the last column
    ElementType bType;
    const float* start;  // may be C, or one row with pitch 0
    int64_t startPitch;
    float* c;
    int64_t cPitch;
    // Memory that the caller needs next, fetched at an even pace while the sums are made.
    const void* upcoming;
    int64_t upcomingBytes;
};

void multiplyPanel(const PanelProduct& panel);

}  // namespace belay::numeric
