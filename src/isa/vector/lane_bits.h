// One bit for each lane: what Compare writes and Select reads.
#pragma once

#include "belay/ascendc/vector_select.h"
#include "isa/moves.h"
#include "numeric/arithmetic.h"

namespace belay::isa {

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

// Adds the region of a scalar that is an element of a tensor, if it is one.
inline void addScalar(Core& core, Instruction& instruction, const device::TensorAndScalar& sources) {
    if ((sources.scalarFirst || sources.inElement) && !core.has(Feature::ScalarsAnywhere)) {
        core.unsupported("a scalar in src0 or in a tensor", "pass the scalar by value as src1");
    }
    if (!sources.inElement) return;
    if (sources.element.type != sources.tensor.type) {
        core.refuse(Kind::BadParameter, "the scalar is {}, but the tensor holds {}", nameOf(sources.element.type),
                    nameOf(sources.tensor.type));
    }
    const auto size = static_cast<uint16_t>(bytesOf(sources.element.type));
    addInUb(core, instruction, "the scalar", sources.element, Access::Read, size).alignedTo(size);
}

// Fills a repeat with the element at `scalar`.
inline void fillRepeat(std::byte* repeat, ElementType type, const void* scalar) {
    visitWord(bytesOf(type), [&]<typename Word>(Word) {
        std::fill_n(reinterpret_cast<Word*>(repeat), kRepeatBytes / sizeof(Word),
                    loadAs<Word>(static_cast<const std::byte*>(scalar)));
    });
}

// Loads the first `bytes` of the compare register and clears the rest.
void issueRegisterLoad(Core& core, const char* name, const Operand& src, uint64_t bytes);

}  // namespace belay::isa
