// Matrix products on the instructions that multiply and add several narrow elements at once: AVX-512's and AMX.
#pragma once

#include "numeric/gemm.h"

namespace belay::numeric {

// Work is cut at multiples of this many rows and columns.
inline constexpr int64_t kDotTile = 32;

// A row-major result of Half, BFloat16 or Float.
struct ResultRows {
    void* data;
    ElementType type;
    int64_t pitch;
};

// Whether this host makes that product faster with multiplyByDots than with multiply.
bool suitsDots(const Product& product);
// The rows of A that are packed at once.
int64_t dotBlockRows(const Product& product);
// A * B, whatever `c` and `start` say. Every product is exact and the sums are floats, as in multiply, but their order
// is the host's own. Values that these instructions would flush to zero are handed to multiply.
void multiplyByDots(const Product& product, const ResultRows& result);

// A product of Int8 operands with k contiguous, in blocks of at least 32, and at most 65,535 long.
struct IntegerProduct {
    int64_t m;
    int64_t n;
    int64_t k;
    Operand a;
    Operand b;
    // Laid out like Sums.
    int32_t* c;
    int64_t rowPitch;
    int64_t panelStride;
    Start start;
    const int32_t* bias;
};

// C = start + A * B, where that last addition saturates. Needs dotUnitForBytes().
void multiplyBytesByDots(const IntegerProduct& product);

}  // namespace belay::numeric
