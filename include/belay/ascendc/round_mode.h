#pragma once

#include <cstdint>

namespace AscendC {

// CAST_NONE rounds like CAST_RINT wherever it is allowed and the conversion is not exact.
enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID,
    CAST_EVEN,
    CAST_ZERO,
    UNKNOWN = 0xFF,
};

}  // namespace AscendC
