#pragma once

#include <cstdint>

namespace belay::report {

// Which files a profile has. The second adds the file of instructions that the vendor's simulator writes, and the third
// has no timeline.
enum class ProfileLayout : uint8_t { Chip, Simulator, Summary };

}  // namespace belay::report
