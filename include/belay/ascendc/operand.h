// How a tensor reaches the library. Nothing in belay::device is for programs to call: it changes between releases.
#pragma once

#include "belay/ascendc/pointer.h"
#include "belay/space.h"

namespace belay::device {

// The memory that a tensor was given. Views and casts of the tensor keep it.
struct Owner {
    uint64_t begin;  // on chip, an offset; in global memory, the pointer given to SetGlobalBuffer
    uint32_t size;   // on chip only; 0 when unknown
    uint16_t slot;   // 1 + the index of the queue buffer, or 0
    uint16_t lease;  // which of that buffer's allocations this is
    uintptr_t site;  // the call that set the memory aside
};

struct Operand {
    uint64_t address;  // an offset in its buffer, or a host address for global memory
    Owner owner;
    Space space;
    ElementType type;
    AscendC::TPosition position;
    bool viaTensor;  // auto-sync sees tensors but not raw pointers
    bool bypassL2;

    constexpr Operand advanced(uint64_t bytes) const {
        Operand moved = *this;
        moved.address += bytes;
        return moved;
    }
};

constexpr Space spaceOf(AscendC::TPosition position) {
    using S = Space;
    constexpr S kSpaces[] = {S::Global, S::L1, S::L0A, S::L1, S::L0B, S::L1, S::Bias,    S::L0C,
                             S::Global, S::UB, S::UB,  S::UB, S::L1,  S::L1, S::Fixpipe, S::Fixpipe};
    return position < AscendC::TPosition::MAX ? kSpaces[static_cast<int>(position)] : S::Global;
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

// While one lives, every instruction of the core is reported under its name and the line that made it. Routines that
// are composed of other API calls start with one; the outermost counts.
class Routine {
public:
    explicit Routine(const char* api);
    Routine(const char* api, uintptr_t site);
    ~Routine();
    Routine(const Routine&) = delete;
    Routine& operator=(const Routine&) = delete;
};

// Ends the launch with an `unsupported` fault: "<api> <problem> on <architecture>".
[[noreturn]] void unsupported(const char* api, const char* problem);

}  // namespace belay::device
