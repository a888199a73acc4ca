#pragma once

#include <cstdint>

namespace belay::bench {

// With no blocks, a thread has one element. Otherwise the threads of that many blocks stride over all.
void launchSimtAdd(float* z, const float* x, const float* y, uint32_t count, uint32_t blocks);
void launchSimtTranspose(float* out, const float* in, uint32_t side);

}  // namespace belay::bench
