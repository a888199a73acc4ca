#pragma once

#include "chip/chip.h"
#include "ops/matmul/kernel.h"

namespace belay::ops {

// Tries every tile that fits the SoC's buffers, and keeps the one with which the slowest core should finish first.
MatmulTiling tileMatmul(const MatmulProblem& problem, const chip::Soc& soc);

}  // namespace belay::ops
