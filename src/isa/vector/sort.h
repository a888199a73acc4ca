// Sorting and merging records of a score and an index. Equal scores keep their order.
#pragma once

#include "belay/ascendc/vector_sort.h"
#include "isa/moves.h"

namespace belay::isa {

using AscendC::MrgSort4Info;
using chip::call_types::kScoreTypes;

inline constexpr uint32_t kGroup = 32;
inline constexpr uint32_t kLists = AscendC::MRG_SORT_ELEMENT_LEN;
inline constexpr uint64_t kRecordBytes = 8;
using Counts = std::array<uint16_t, kLists>;

struct MergedCounts {
    Counts taken = {};
};

void issueGroups(Core& core, const Operand& dst, const Operand& scores, const Operand& indices, int32_t repeats);

void issueMerge(Core& core, const Operand& dst, const Operand* lists, const MrgSort4Info& params);

}  // namespace belay::isa
