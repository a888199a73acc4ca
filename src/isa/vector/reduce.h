// The one reducing instruction, from which every reduction of the API is made.
#pragma once

#include "belay/ascendc/vector_reduce.h"
#include "isa/vector/lanes.h"

namespace belay::isa {

using AscendC::ReduceOrder;
using AscendC::ReduceType;
using device::ReduceGroup;

// How the results of the repeats are joined into one.
enum class Total : uint8_t {
    None,
    InOrder,
    LanesFirst,  // up to four repeats are added lane by lane, in pairs, before the lanes are
};

struct ReduceStep {
    Lanes lanes;
    ReduceType type;
    Strides src = {};
    ReduceGroup group = ReduceGroup::Repeat;
    ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX;
    Total total = Total::None;
    uint16_t dstRepeatStride = 1;
    const char* dstName = "dst";
    const char* srcName = "src";
};

// What the last reduction left for the scalar unit.
struct ReduceRegisters {
    uint64_t sum = 0;
    uint64_t extreme = 0;
};

// With a Total, `dst` may be null.
void issueReduce(Core& core, const ReduceStep& step, const Operand* dst, const Operand& src);

}  // namespace belay::isa
