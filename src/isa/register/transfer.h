// A load or a store in two parts: which bytes of UB move, and how their image maps to the lanes of registers.
#pragma once

#include "isa/register/traces.h"

namespace belay::isa {

// Pieces of `unit` bytes. Piece i lies `offsets[i]` bytes after `address`, and at `places[i]` in the image.
struct Transfer {
    Transfer(const RegisterCall& of, uint64_t at) : call(&of), address(at) {}

    const RegisterCall* call;
    uint64_t address;
    uint32_t alignment = kBlockBytes;
    uint32_t unit = 0;
    uint32_t count = 0;
    bool contiguous = false;
    bool whole = false;  // one register as it is, which is what most of them move
    // Of a store. Bytes that an earlier unaligned store held back lie before it, at negative places.
    const std::byte* image = nullptr;
    uint32_t offsets[kRegisterBytes];
    int16_t places[kRegisterBytes];

    void setRun(uint32_t bytes, int32_t place = 0) {
        unit = bytes;
        contiguous = true;
        add(0, place);
    }
    // An offset that does not fit is out of bounds either way.
    void add(uint64_t offset, int32_t place) {
        offsets[count] = static_cast<uint32_t>(std::min<uint64_t>(offset, UINT32_MAX));
        places[count++] = static_cast<int16_t>(place);
    }
    // Calls visit(address, place) for each piece.
    template <typename Visit>
    void forEachPiece(Visit&& visit) const {
        for (uint32_t i = 0; i < count; ++i) visit(address + offsets[i], places[i]);
    }
};

void issueLoad(Core& core, const RegisterCall& call, uint64_t address, const vector_align* ureg);
void issueStore(Core& core, const RegisterCall& call, uint64_t address, vector_align* ureg);

// Shows the instruction of a step that was held back.
void showAgain(Core& core, const RegisterCall& call, const TracedRun& run);

extern const Operation kRegisterLoad, kRegisterStore;

// Null unless the instruction is a load or a store of a vector function. It has one region then.
inline const Transfer* transferOf(const Instruction& instruction) {
    const bool moves = instruction.operation == &kRegisterLoad || instruction.operation == &kRegisterStore;
    return moves ? instruction.parameters<const Transfer*>() : nullptr;
}

// The image of a load whose region has been checked. It may be UB itself, or else it is put together in `room`.
const std::byte* readImage(const Transfer& transfer, Core& core, Scratch& room);
void fillRegisters(const RegisterCall& load, const std::byte* image);
// The image of a store. It may be the register itself.
const std::byte* imageOf(const RegisterCall& store, Scratch& room);

// What a distribution reads or writes, and the alignment that it needs.
struct Extent {
    uint16_t bytes;
    uint16_t alignment;
    uint8_t laneBytes = 0;    // of the register; 0 for a store that takes no notice of its mask
    uint8_t storedBytes = 0;  // of each lane
};
// These refuse a distribution that does not fit the call.
Extent extentOfLoad(const RegisterCall& call, Core& core);
Extent extentOfStore(const RegisterCall& call, Core& core);

}  // namespace belay::isa
