// What the compiler makes device code call where the source has no call.
#pragma once

#include <cstdint>

extern "C" {

// Each checks a scalar access to a PointerSpace. The first two return the host's address for the caller to make it at.
void* belayReadThrough(uint32_t space, uint64_t address, uint64_t bytes);
void* belayWriteThrough(uint32_t space, uint64_t address, uint64_t bytes);
void belayStoreThrough(uint32_t space, uint64_t address, uint64_t bytes, const void* value);
// For a cast between a plain pointer and one into a buffer.
void* belayHostAddress(uint32_t space, uint64_t address);
uint64_t belayBufferAddress(uint32_t space, const void* pointer);

// The chip divides by zero without a trap, so only a use of the result is a fault.
void belayNoteBadDivision();
void belayUseQuotient();

}  // extern "C"
