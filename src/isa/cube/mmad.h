// The parameters, modes and regions of Mmad.
#pragma once

#include "belay/ascendc/mmad.h"
#include "isa/cube/common.h"

namespace belay::isa::cube {

enum class ProductForm : uint8_t { Plain, Sparse, Scaled };

// A tensor of sums that was never given a buffer starts at 0 of L0C, with a warning.
Operand sumsAt(Core& core, const char* parameter, const Operand& given);

void multiply(Core& core, const Operand& sums, Operand fm, Operand filter, const Operand* bias,
              const AscendC::MmadParams& params, ProductForm form);

}  // namespace belay::isa::cube
