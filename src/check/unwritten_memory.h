// Recognises device memory that nothing has written, by the pattern that it starts with. The pattern is a word, so a
// word of which any byte was written counts as written.
#pragma once

#include "check/shape.h"

namespace belay::check {

bool holdsUnwritten(const Region& global);
Overlap unwrittenIn(const Region& global);
// One bit for each of the 64 bytes at an aligned address. Only the bytes of `wanted` need be readable.
uint64_t unwrittenBytes(uint64_t address, uint64_t wanted);

}  // namespace belay::check
