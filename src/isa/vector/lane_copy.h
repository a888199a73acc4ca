// Copy: from UB to UB, with a mask and strides.
#pragma once

#include "isa/moves.h"
#include "isa/vector/lanewise.h"

namespace belay::isa {

// In counter mode the mask register holds the length of each repeat, which may be any number of blocks.
struct LaneRows {
    uint64_t bytes;
    uint32_t count;
    Strides dst;
    Strides src;
};

void copyLaneElements(void* dst, const void* src, const void*, size_t count, const uint64_t* scalars);

inline constexpr Operation kLaneCopy{
    .name = "Copy", .cost = CostClass::Simple, .flow = Flow::Lanewise, .execute = executeLanewise};
// Each operand is its whole blocks, and the part of a block that ends each row.
void issueRows(Core& core, const Operand& dst, const Operand& src, const LaneRows& rows);

}  // namespace belay::isa
