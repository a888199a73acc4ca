// The copy into the NZ layout. A panel is one column of fractals.
#pragma once

#include "isa/copy/bursts.h"

namespace belay::isa {

// Everything but the counts is in bytes.
struct ToNz {
    Loop matrices;
    Loop rows;
    uint64_t rowBytes;
    uint64_t panelBytes;  // of one row
    uint64_t panelStride;
    uint64_t elementBytes;
    uint64_t elementStride;  // in the source, along a row
    uint64_t packedBytes;    // of a whole matrix, when its rows are packed four elements apart; otherwise 0

    uint64_t wholePanels() const { return rowBytes / panelBytes; }
    uint64_t tailBytes() const { return rowBytes % panelBytes; }
};

void issueToNz(Core& core, const Route& route, const Operand& dst, const Operand& src, const ToNz& layout);

}  // namespace belay::isa
