// Transpose and TransDataTo5HD.
#pragma once

#include "belay/ascendc/vector_transpose.h"
#include "isa/moves.h"

namespace belay::isa {

using AscendC::TransDataTo5HDParams;
using AscendC::TransposeType;

inline constexpr uint32_t kListedBlocks = AscendC::NCHW_CONV_ADDR_LIST_SIZE;
using Addresses = std::array<uint32_t, kListedBlocks>;

void issueTile(Core& core, const Operand& dst, const Operand& src);

void issueImages(Core& core, Operand dst, Operand src, const Operand& work, const AscendC::TransposeParamsExt& params);

// The blocks of a list, and an operand at address 0 that says whose they are.
struct BlockList {
    Operand origin;
    Addresses addresses;
};

void issueBlocks(Core& core, const BlockList& dsts, const BlockList& srcs, const TransDataTo5HDParams& params);

}  // namespace belay::isa
