// How memory and calls reach the library from any front end. Nothing in belay::device is for programs to call: it
// changes between releases.
#pragma once

#include "belay/device_pointer.h"
#include "belay/element_type.h"
#include "belay/inline.h"
#include "belay/space.h"

namespace belay::device {

// The memory that a tensor was given. Views and casts of the tensor keep it.
struct Owner {
    uint64_t begin;  // on chip, an offset; in global memory, the pointer that the tensor was set on
    uint32_t size;   // on chip only; 0 when unknown
    uint16_t slot;   // 1 + the index of the queue buffer, or 0
    uint16_t lease;  // which of that buffer's allocations this is
    uintptr_t site;  // the call that set the memory aside
};

enum class Placement : uint8_t {
    Plain,
    Unset,     // a tensor that was never given memory
    SharedL1,  // the part of the cube core's L1 that its vector cores fill
    SecondUb,  // of a cube core's operand: in the UB of its second vector core, and not its first
};

struct Operand {
    uint64_t address;  // an offset in its buffer, or a host address for global memory
    Owner owner;
    Space space;
    ElementType type;
    Placement placement;
    bool viaTensor;  // auto-sync sees tensors but not raw pointers
    bool bypassL2;

    // One that no tensor stands for.
    static constexpr Operand raw(Space space, uint64_t address, ElementType type, Owner owner = {}) {
        if (space == Space::Global) owner.begin = address;
        return {
            space == Space::Global ? withoutTag(address) : address, owner, space, type, Placement::Plain, false, false};
    }

    constexpr Operand advanced(uint64_t bytes) const {
        Operand moved = *this;
        moved.address += bytes;
        return moved;
    }
};

enum class AtomicKind : uint8_t { None, Add, Max, Min };

// In 32-byte blocks.
struct Strides {
    uint16_t block = 1;
    uint16_t repeat = 8;
};

// While one lives, every instruction of the core is reported under its name and the line that made it. Routines that
// are composed of other API calls start with one; the outermost counts.
class Routine {
public:
    BELAY_ON_DEVICE explicit Routine(const char* api);
    BELAY_ON_DEVICE Routine(const char* api, uintptr_t site);
    BELAY_ON_DEVICE ~Routine();
    Routine(const Routine&) = delete;
    Routine& operator=(const Routine&) = delete;
};

}  // namespace belay::device
