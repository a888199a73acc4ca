// One call of the high-level library: its name in findings, and the room that it has for intermediate values.
#pragma once

#include <utility>

#include "belay/library/temporary.h"
#include "isa/control.h"

namespace belay::library {

using device::Operand;
using device::Temporary;
using machine::Core;
using machine::Kind;

// The first statement of a function that a header calls. Its instructions are reported as that call of the user's.
class Call {
public:
    explicit Call(const char* api, void* site = __builtin_return_address(0))
        : routine_(api, reinterpret_cast<uintptr_t>(site)),
          core_(*Core::running()),
          held_(std::exchange(isa::controlOf(core_).mask, {})) {}
    // The vendor's routines end with a reset mask, but never touch it on a chip where they work in registers.
    ~Call() { isa::controlOf(core_).mask = core_.arch().callsLoadMask ? isa::MaskRegister{} : held_; }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    Core& core() const { return core_; }
    // False on the cube core of a mixed kernel, where the call does nothing.
    bool runsHere() const { return core_.serves(machine::CoreKind::Vector); }

    // For a routine whose page forbids working in place. Without `count`, only operands that start together are seen.
    void checkApart(const Operand& dst, const Operand& src, uint64_t count = 1) const;

private:
    device::Routine routine_;
    Core& core_;
    isa::MaskRegister held_;
};

// Hands out the temporary buffer, and then the register file. The vendor's routines get by with less room than ours
// where they work in registers, so their minimum is what a caller must give.
class Scratch {
public:
    // Faults if the buffer has fewer than `minimum` bytes. `query` is the host function that tells the size.
    Scratch(Core& core, const Temporary& temporary, uint64_t minimum, const char* query);
    // The register file alone, for a call that touches no temporary buffer on the chip.
    explicit Scratch(Core& core);

    // Starts on a multiple of 32 bytes. A copy of the Scratch gives back what it took when it goes.
    Operand take(ElementType type, uint64_t count);
    // How many elements of `count` to work on at a time when each needs that many bytes: a multiple of `step`, and at
    // least `step`.
    uint32_t elementsAtOnce(uint64_t count, uint64_t bytesEach, uint32_t step = 64) const;
    uint64_t bytesLeft() const { return buffer_.left; }
    uint64_t registerBytesLeft() const { return registers_.left; }

private:
    struct Arena {
        Operand next;
        uint64_t left;
    };

    Core* core_;
    const char* query_;
    Arena buffer_;
    Arena registers_;
};

}  // namespace belay::library
