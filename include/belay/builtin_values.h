// The built-in variables and constants of Ascend C, which need no #include: `belay cc` puts this before every source.
#pragma once

#include <cstdint>

#include "belay/inline.h"

namespace belay::device {
// Set whenever a core takes over the thread. They are variables and not macros, because kernels reuse the names.
BELAY_ON_DEVICE extern __thread int64_t block_idx;
BELAY_ON_DEVICE extern __thread int64_t block_num;
}  // namespace belay::device

#ifdef __BELAY_CC__
using belay::device::block_idx;
using belay::device::block_num;

// The bytes that a kernel may use of each buffer, from the chip table.
constexpr uint64_t ASC_UB_SIZE = __BELAY_UB_SIZE__;
constexpr uint64_t ASC_L1_SIZE = __BELAY_L1_SIZE__;
constexpr uint64_t ASC_L0A_SIZE = __BELAY_L0A_SIZE__;
constexpr uint64_t ASC_L0B_SIZE = __BELAY_L0B_SIZE__;
constexpr uint64_t ASC_L0C_SIZE = __BELAY_L0C_SIZE__;
constexpr uint64_t ASC_BT_SIZE = __BELAY_BT_SIZE__;

// A constant of any plain type from the bytes of its representation, for compiling a known tiling into a kernel.
template <typename T>
BELAY_ANYWHERE constexpr T convert_from_bytes(const uint8_t* bytes) {
    struct {
        uint8_t bytes[sizeof(T)];
    } copy = {};
    for (uint64_t i = 0; i < sizeof(T); ++i) copy.bytes[i] = bytes[i];
    return __builtin_bit_cast(T, copy);
}
#endif
