// The values that are tried in place of undefined ones, to see what depends on them.
#pragma once

#include <cstddef>

#include "belay/element_type.h"

namespace belay::check {

// Inverting finds where bytes are moved or summed. A maximum or a choice may ignore a value and its inverse alike, but
// not both ends of the type's range.
enum class Probe : uint8_t { Inverted, Highest, Lowest };
inline constexpr Probe kProbes[] = {Probe::Inverted, Probe::Highest, Probe::Lowest};

// Copies whole elements, with the bits that are set in `undefined` replaced.
void applyProbe(Probe probe, ElementType type, const std::byte* values, const std::byte* undefined, std::byte* out,
                uint64_t bytes);

}  // namespace belay::check
