// The micro-kernel, swept down one strip of the result.
#pragma once

#include "numeric/gemm_pack.h"

namespace belay::numeric {

// Laid out like Sums. Strides of 0 repeat a row or a panel.
struct Addend {
    const float* data;
    int64_t rowPitch;
    int64_t panelStride;
};

// Memory that the caller needs next, fetched at an even pace while the sums are made: one range for each panel.
struct Upcoming {
    const char* first;
    int64_t bytes;
    int64_t pitch;
};

// C = start + A * B for at most kMostTileColumns columns.
struct StripProduct {
    int64_t rows;
    int64_t columns;
    int64_t depth;
    const float* a;  // packed
    const void* b;   // panels of [depth][kPanelColumns] of bType, readable to the end of the last one
    ElementType bType;
    int64_t bPanelStride;
    Addend start;  // may be C
    Sums c;
    Upcoming upcoming;
    bool streamsB;  // B is read once, so its own next lines are fetched instead
    bool addsByFractals;
};

// The width of the tiles that the current target takes for this many rows.
int64_t tileColumnsFor(int64_t rows);
void multiplyStrip(const StripProduct& strip);

}  // namespace belay::numeric
