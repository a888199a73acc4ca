// How many devices a machine has.
#pragma once

namespace belay::chip {

inline constexpr int kUsualCards = 8;
inline constexpr int kMostCards = 16;

}  // namespace belay::chip
