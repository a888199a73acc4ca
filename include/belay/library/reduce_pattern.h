// Which axes a reduction keeps (A) and which it reduces (R).
#pragma once

#include <cstdint>

// clang-format off
#define BELAY_REDUCE_PATTERNS(PATTERN)                                                                         \
    PATTERN(AR) PATTERN(RA) PATTERN(R) PATTERN(ARA) PATTERN(ARAR) PATTERN(ARARA) PATTERN(ARARAR)               \
    PATTERN(ARARARA) PATTERN(ARARARAR) PATTERN(ARARARARA) PATTERN(RAR) PATTERN(RARA) PATTERN(RARAR)            \
    PATTERN(RARARA) PATTERN(RARARAR) PATTERN(RARARARA)
// clang-format on

namespace AscendC {

#define BELAY_PATTERN(name) name,
enum class ReducePattern : uint32_t { BELAY_REDUCE_PATTERNS(BELAY_PATTERN) };
#undef BELAY_PATTERN

namespace Pattern {
namespace Reduce {
#define BELAY_PATTERN(name)                                          \
    struct name {                                                    \
        static constexpr ReducePattern kValue = ReducePattern::name; \
    };
BELAY_REDUCE_PATTERNS(BELAY_PATTERN)
#undef BELAY_PATTERN
}  // namespace Reduce
}  // namespace Pattern

}  // namespace AscendC

namespace belay {
namespace device {

enum class AxisReduction : uint8_t { Sum, Mean, Max, Min, Any, All, Prod };

}  // namespace device
}  // namespace belay
