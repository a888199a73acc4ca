// A file in memory that holds nothing but poison. A private mapping of it reads as poison, and takes memory only where
// it is written.
#pragma once

#include <cstdint>

namespace belay::runtime {

// Large enough that the largest device takes a small share of the mappings that a process may have.
inline constexpr uint64_t kTileBytes = 16 << 20;

// Replaces the pages, with one mapping for each tile. False if the host cannot; some may be replaced even so.
bool mapPoisonTiles(uint64_t begin, uint64_t end);

}  // namespace belay::runtime
