#pragma once

#include <cstdint>

namespace belay {

constexpr uint64_t ceilDiv(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }
constexpr uint64_t roundUp(uint64_t value, uint64_t multiple) { return ceilDiv(value, multiple) * multiple; }

}  // namespace belay
