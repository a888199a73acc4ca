// The moves and arithmetic that registers need beyond the lane kernels of tensors. Each works on whole registers.
#pragma once

#include "belay/reg/types.h"
#include "isa/vector/elementwise_kernel.h"

namespace belay::isa {

// Byte i of `to` comes from `on` where bit i is set, and from `off` elsewhere. `to` may be either of them.
void blendBytes(void* to, const void* on, const void* off, const vector_bool& bits);
// Bit i says whether byte i is not zero.
vector_bool nonZeroBytes(const void* bytes);

// Takes the part at `position` of each wide lane of a register, and packs those parts together.
void narrowLanes(void* to, const void* from, uint32_t wideBytes, uint32_t narrowBytes, uint32_t position = 0);
// The reverse. The rest of each wide lane is zero.
void widenLanes(void* to, const void* from, uint32_t wideBytes, uint32_t narrowBytes, uint32_t position = 0);
// Between two registers, and twice a register's bytes in which their lanes take turns.
void zipLanes(void* to, const void* even, const void* odd, uint32_t laneBytes);
void unzipLanes(void* even, void* odd, const void* from, uint32_t laneBytes);

// dst = a * b + c for half, bfloat16_t or float, with no rounding of the product.
void multiplyAdd(void* dst, const void* a, const void* b, const void* c, const KernelMode& mode);

}  // namespace belay::isa
