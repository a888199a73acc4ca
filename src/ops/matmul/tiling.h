#pragma once

#include "chip/chip.h"
#include "ops/matmul/kernel.h"

namespace belay::ops {

// Tries every tile that fits the SoC's buffers, and keeps the one with which the slowest core should finish first.
MatmulTiling tileMatmul(int64_t m, int64_t n, int64_t k, const chip::Soc& soc);

// Rows that are not aligned reach L1 slowly on some chips. Whether it is faster to pack this dense matrix as NZ with
// a kernel of its own, given how many times its size one cube core loads.
bool packingSavesTime(int64_t rows, int64_t rowBytes, double shareOfEachCore, const chip::Soc& soc);

}  // namespace belay::ops
