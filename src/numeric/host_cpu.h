// What the host's CPU offers: its vectors, its dot-product instructions and its caches.
#pragma once

#include <cstdint>

namespace belay::numeric {

// Each level adds to the one before. Base is scalar code on x86-64, and NEON on AArch64.
enum class SimdLevel : uint8_t { Base, Avx2, Avx512, Avx512Dot, Amx };

// The highest level that the CPU has and the limit allows.
SimdLevel simdLevel();
// Not to be called while work runs.
void limitSimd(SimdLevel highest);

// The floats in a vector of the current level.
int64_t vectorFloats();

// What multiplies and adds several narrow elements for each 32-bit sum.
enum class DotUnit : uint8_t { None, Vector, Tiles };
DotUnit dotUnitForBytes();
DotUnit dotUnitForBFloat16();
// AMD's vector unit makes twice as many products of bfloat16 as of floats in a cycle. Intel's makes no more.
bool vectorDotsOutrunFloats();

// The bytes in one core's data caches.
struct Caches {
    int64_t first;
    int64_t second;
};
Caches hostCaches();

}  // namespace belay::numeric
