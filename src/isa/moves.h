// What the vector instructions that only move data have in common.
#pragma once

#include <cstring>

#include "chip/call_types.h"
#include "isa/vector/lanes.h"

namespace belay::isa {

using chip::call_types::kMoved16And32, chip::call_types::kMoved64, chip::call_types::kMoved8,
    chip::call_types::kMovedTypes;

// Calls visit(Word{}) with the unsigned integer of 1, 2, 4 or 8 bytes.
template <typename Visit>
[[gnu::always_inline]] inline void visitWord(uint64_t bytes, const Visit& visit) {
    if (bytes == 4) return visit(uint32_t{});
    if (bytes == 2) return visit(uint16_t{});
    if (bytes == 1) return visit(uint8_t{});
    visit(uint64_t{});
}

template <typename T>
T loadAs(const std::byte* from) {
    T value;
    std::memcpy(&value, from, sizeof(T));
    return value;
}

template <typename T>
void storeAs(std::byte* to, T value) {
    std::memcpy(to, &value, sizeof(T));
}

// Adds a region of an operand that must be in UB.
inline Region& addInUb(Core& core, Instruction& instruction, const char* name, const Operand& operand, Access access,
                       uint64_t runBytes) {
    core.requireSpace(name, operand, Space::UB);
    return instruction.add(name, operand, access, runBytes);
}

// Room for the addresses of the scattered regions of the instruction that the core is about to run.
uint32_t* addressList(Core& core, size_t count);

// Fills the runs of `dst` in order from a region that is scattered at such a list.
void copyListed(Core& core, const Region& dst, const Region& listed);

}  // namespace belay::isa
