// Select: each lane comes from src0 where its bit is 1, and from src1 or a scalar where it is 0.
#pragma once

#include "isa/vector/lane_bits.h"

namespace belay::isa {

using AscendC::SELMODE;

struct SelectWork {
    Lanes lanes;
    Strides strides[3];  // dst, src0, src1
    SELMODE mode;
    bool fromRegister = false;
    bool scalarFirst = false;
    bool scalarInElement = false;
    uint64_t scalar = 0;
};

void issueSelect(Core& core, const SelectWork& work, const Operand& dst, const Operand& bits,
                 const device::TensorAndScalar& given, const Operand* src1);

}  // namespace belay::isa
