// The arithmetic of Mmad.
#pragma once

#include "isa/cube/common.h"
#include "numeric/gemm.h"

namespace belay::isa::cube {

// An operand with k along its rows, as fractals. Strides are in bytes.
struct Factor {
    uint64_t address;
    ElementType type;
    int64_t down;    // to the next 16 rows
    int64_t across;  // to the next 32 bytes of k
    // For MmadMx.
    uint64_t scales = 0;
    int64_t scalesAcross = 0;  // to the next two scales along k
};

struct CubeProduct {
    int64_t m;
    int64_t n;
    int64_t k;
    Factor a;
    Factor b;
    uint64_t sums;
    uint64_t bias;
    numeric::Start start;
    numeric::OperandRounding rounding;
    bool sparse;     // B holds two of every four elements along k
    bool scaled;     // MmadMx
    bool saturates;  // float sums become finite

    // From one column of fractals in L0C to the next.
    int64_t sumsAcross() const { return blocksOf(m, kRows) * kSumFractal; }
    int64_t storedDepthOfB() const { return sparse ? 2 * blocksOf(k, 4) : k; }
};

void compute(const CubeProduct& product, Core& core);

}  // namespace belay::isa::cube
