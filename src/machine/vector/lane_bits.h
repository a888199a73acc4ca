// One bit for each lane: what Compare writes and Select reads.
#pragma once

#include "machine/vector/moves.h"
#include "numeric/arithmetic.h"

namespace belay::machine {

struct CompareRegister {
    std::byte bytes[16] = {};
};

// Bytes from one repeat of an operand to the next.
inline uint64_t repeatBytesOf(const Lanes& lanes, ElementType type, Strides strides) {
    return lanes.count != 0 ? bytesOf(type, lanes.perRepeat) : uint64_t{strides.repeat} * kBlockBytes;
}

// The bytes of bits from the first lane to the last that is on.
inline uint64_t bitBytesOf(const Lanes& lanes) {
    return ((lanes.repeats - 1) * lanes.perRepeat + lanes.lastMask.end() + 7) / 8;
}

inline void requireCountFor(Core& core, ElementType type, const LaneChoice& choice) {
    if (choice.form != LaneChoice::Form::Count && bitsOf(type) != 16 && bitsOf(type) != 32) {
        core.unsupported(fmt::format("{} with a mask", nameOf(type)), "use the form with a count");
    }
}

// Loads the first `bytes` of the compare register and clears the rest.
void issueRegisterLoad(Core& core, const char* name, const Operand& src, uint64_t bytes);

}  // namespace belay::machine
