// The parameters, modes and regions of Mmad.
#pragma once

#include "belay/ascendc/mmad.h"
#include "isa/cube/common.h"

namespace belay::isa::cube {

enum class ProductForm : uint8_t { Plain, Sparse, Scaled };

void multiply(Core& core, const Operand& dst, Operand fm, Operand filter, const Operand* bias,
              const AscendC::MmadParams& params, ProductForm form);

}  // namespace belay::isa::cube
