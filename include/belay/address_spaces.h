// The qualifiers that say which memory a pointer points to.
#pragma once

#include <cstdint>

#include "belay/space.h"

namespace belay {

// The numbers of the address spaces, as the compiler has them.
enum class PointerSpace : uint8_t { Private, Global, UB, L1, L0A, L0B, L0C, Bias, Fixpipe, SharedScalars };

inline constexpr unsigned kPointerSpaceCount = 10;

// From Global to Fixpipe.
constexpr Space bufferOf(PointerSpace space) { return static_cast<Space>(static_cast<int>(space) - 1); }

}  // namespace belay

// Under a plain compiler and in kernel tests one address space holds everything, and the machine tells the buffers
// apart by address. Otherwise a pointer to a buffer holds an offset in it, as on the chip.
#ifdef __BELAY_ADDRESS_SPACES__
#define BELAY_SPACE(number) __attribute__((address_space(number), belay_space))
#else
#define BELAY_SPACE(number)
#endif

// Host code passes plain pointers for global ones.
#if defined(__BELAY_DEVICE_PASS__) && !defined(__NPU_COMPILER_INTERNAL_PURE_SIMT__)
#define __gm__ BELAY_SPACE(1)
#else
#define __gm__
#endif
// In a SIMT kernel any pointer may point anywhere, so the qualifier only places variables.
#if defined(__BELAY_FRONT_END__) && defined(__NPU_COMPILER_INTERNAL_PURE_SIMT__)
#define __ubuf__ __attribute__((belay_shared))
#else
#define __ubuf__ BELAY_SPACE(2)
#endif
#define __local_mem__ __ubuf__
#define __cbuf__ BELAY_SPACE(3)
#define __ca__ BELAY_SPACE(4)
#define __cb__ BELAY_SPACE(5)
#define __cc__ BELAY_SPACE(6)
#define __biasbuf__ BELAY_SPACE(7)
#define __fbuf__ BELAY_SPACE(8)
#define __ssbuf__ BELAY_SPACE(9)
