#include <algorithm>
#include <cmath>
#include "api/entry.h"
#include "belay/ascendc/scalar.h"
#include "belay/ascendc/tiny_float.h"
#include "numeric/tiny_float.h"

namespace belay::device {

using AscendC::RoundMode;

int32_t roundToInt32(float value, RoundMode mode) {
    if (std::isnan(value)) return 0;
    const double whole = mode == RoundMode::CAST_FLOOR   ? std::floor(value)
                         : mode == RoundMode::CAST_CEIL  ? std::ceil(value)
                         : mode == RoundMode::CAST_ROUND ? std::round(value)
                                                         : std::rint(value);
    return static_cast<int32_t>(std::clamp<double>(whole, INT32_MIN, INT32_MAX));
}

float tinyFloatValue(ElementType type, uint8_t code) { return numeric::decodeTinyFloat(type, code); }

// Granlund and Montgomery, "Division by invariant integers using multiplication", figure 4.1.
uint64_t divisionMagic(uint64_t divisor, uint32_t bits, uint64_t& shift) {
    Core& core = Core::enter("GetUintDivMagicAndShift");
    if (divisor == 0) core.refuse(Kind::BadParameter, "divisor is 0");
    shift = std::bit_width(divisor - 1);
    const __uint128_t excess = (__uint128_t{1} << shift) - divisor;
    return static_cast<uint64_t>((excess << bits) / divisor + 1);
}

}  // namespace belay::device
