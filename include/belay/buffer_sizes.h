// The built-in constants for the bytes that a kernel may use of each buffer. `belay cc` includes this before every
// source, with the figures of the chip table.
#pragma once

#include <cstdint>

#ifdef __BELAY_CC__
constexpr uint64_t ASC_UB_SIZE = __BELAY_UB_SIZE__;
constexpr uint64_t ASC_L1_SIZE = __BELAY_L1_SIZE__;
constexpr uint64_t ASC_L0A_SIZE = __BELAY_L0A_SIZE__;
constexpr uint64_t ASC_L0B_SIZE = __BELAY_L0B_SIZE__;
constexpr uint64_t ASC_L0C_SIZE = __BELAY_L0C_SIZE__;
constexpr uint64_t ASC_BT_SIZE = __BELAY_BT_SIZE__;
#endif
