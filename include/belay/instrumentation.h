// What the compiler makes device code call where the source has no call.
#pragma once

#include <cstdint>

namespace belay::instrumentation {

// Added to the PointerSpace of an access.
inline constexpr uint32_t kVolatile = 1U << 8;

// A pointer into UB remembers where it was made, so that an overrun into the next tensor shows. Code that looks at a
// pointer's number gets the plain offset.
//
// The low half holds the offset plus kBias. Above it is the first offset, or for a __ubuf__ array, kOfArray with its
// first block and its number of blocks.
inline constexpr int kMarkShift = 60;
inline constexpr uint64_t kMark = 5;
inline constexpr uint64_t kBias = uint64_t{1} << 31;
inline constexpr uint64_t kOffsetLimit = uint64_t{1} << 24;
inline constexpr uint64_t kOfArray = uint64_t{1} << 27;
inline constexpr int kBlockCountBits = 14;

constexpr uint64_t withOrigin(uint64_t offset, uint64_t origin) {
    return (kMark << kMarkShift) + (origin << 32) + kBias + offset;
}
constexpr bool hasOrigin(uint64_t pointer) { return pointer >> kMarkShift == kMark; }
constexpr uint64_t originOf(uint64_t pointer) { return (pointer >> 32) % (2 * kOfArray); }
constexpr uint64_t offsetOf(uint64_t pointer) {
    return hasOrigin(pointer) ? static_cast<uint32_t>(pointer) - kBias : pointer;
}

// What scalar code executes, once it is optimised. The compiler counts in parts of an instruction, since a helper may
// cost more in one caller than in another.
enum class ScalarClass : uint8_t { Simple, Product, Division, Branch, Call };
inline constexpr uint32_t kScalarClasses = 5;
inline constexpr uint32_t kPartsOfInstruction = 4;

struct ScalarWork {
    uint64_t counts[kScalarClasses];
    uintptr_t loop;  // the latest one that makes no call, or 0
};

}  // namespace belay::instrumentation

extern "C" {

// Device code adds to it, and the timing model takes from it.
extern __thread belay::instrumentation::ScalarWork belayScalarWork;
void belayEnterScalarLoop();

// Each checks a scalar access to a PointerSpace. The first two return the host's address for the caller to make it at.
void* belayReadThrough(uint32_t space, uint64_t address, uint64_t bytes);
void* belayWriteThrough(uint32_t space, uint64_t address, uint64_t bytes);
void belayStoreThrough(uint32_t space, uint64_t address, uint64_t bytes, const void* value);

// For a cast between a plain pointer and one into a buffer.
void* belayHostAddress(uint32_t space, uint64_t address);
uint64_t belayBufferAddress(uint32_t space, const void* pointer);

// The running core's copy of a __BLOCK_LOCAL__ variable.
void* belayCoreVariable(const void* variable, uint64_t bytes, uint64_t alignment);

// The chip divides by zero without a trap, so only a use of the result is a fault.
void belayNoteBadDivision();
void belayUseQuotient();

// `source` stands for one conversion or product. It has just made `value` fit in that many bits, or 0 if nothing was
// lost. The second call says that its result is on the way into the parameter of that name.
void belayNoteWidth(const void* source, int64_t value, uint32_t bits, uint32_t isProduct);
void belayUseWidth(const void* source, const char* parameter);

// Scalar code has made a NaN or an infinity from that many operands, or with none has loaded one.
void belayNoteNotFinite(const char* what, float value, float first, float second, uint32_t operands);

// `table` is a tracefile of LCOV in which each count is a list of counters to add up, between the bytes 1 and 2. The
// result is the counters, which last as long as the process.
uint64_t* belayRegisterCoverage(const char* table, uint64_t counters);

}  // extern "C"
