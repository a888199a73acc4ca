// The sizes that both kernels and tiling code borrow from the vendor's headers.
#pragma once

#include <cstdint>

namespace AscendC {

// The vendor gives them other types on the host, which matters where a template deduces one.
#ifdef __CCE__
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16;
#else
constexpr uint32_t ONE_BLK_SIZE = 32;
constexpr uint32_t BLOCK_CUBE = 16;
#endif
constexpr int32_t CUBE_MAX_SIZE = 256;

}  // namespace AscendC
