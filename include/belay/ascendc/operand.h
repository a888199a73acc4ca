// How a tensor reaches the library.
#pragma once

#include "belay/ascendc/pointer.h"
#include "belay/operand.h"

namespace belay::device {

constexpr Space spaceOf(AscendC::TPosition position) {
    using S = Space;
    constexpr S kSpaces[] = {S::Global, S::L1, S::L0A, S::L1, S::L0B, S::L1, S::Bias,    S::L0C,
                             S::Global, S::UB, S::UB,  S::UB, S::L1,  S::L1, S::Fixpipe, S::Fixpipe};
    return position < AscendC::TPosition::MAX ? kSpaces[static_cast<int>(position)] : S::Global;
}

constexpr Placement placementOf(AscendC::TPosition position) {
    if (position == AscendC::TPosition::TSCM) return Placement::SharedL1;
    return position == AscendC::TPosition::MAX ? Placement::Unset : Placement::Plain;
}

// A scalar argument as the bits of its element type.
template <typename T>
BELAY_INLINE uint64_t scalarBits(const T& value) {
    static_assert(sizeof(T) <= sizeof(uint64_t));
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof(T));
    return bits;
}

// The place in the user's code that calls this.
uintptr_t callSite();
// The same for the making of a tensor at an address of the program's choice.
uintptr_t placeTensor(AscendC::TPosition position, uint32_t address, uint32_t bytes);

// The operand at a raw pointer. On chip that is an offset, or without address spaces a result of exposeAddress.
Operand operandAt(const void* pointer, Space space, ElementType type);

// What the kernel's __ubuf__ arrays take at the start of UB.
uint32_t staticUbBytes();

// A host pointer to an on-chip operand. Its low 32 bits are the address that the chip would give.
uint64_t exposeAddress(const Operand& operand);

enum class ScalarAccess : uint8_t { Read, Write, Reference };

// Checks an access by the scalar unit and returns where to make it.
void* accessScalar(const char* api, const Operand& operand, uint32_t bytes, ScalarAccess access);
// SetValue on global memory. The library makes this access, so that what other cores write can be compared with it.
void storeScalar(const Operand& operand, const void* value, uint32_t bytes);

// Ends the launch with an `unsupported` fault: "<api> <problem> on <architecture>".
[[noreturn]] void unsupported(const char* api, const char* problem);

}  // namespace belay::device
