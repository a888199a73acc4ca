// The host memory behind one core: its on-chip buffers and its stack.
#pragma once

#include <memory>

#include "belay/launch_abi.h"
#include "chip/chip.h"
#include "machine/mapping.h"

namespace belay::machine {

// As any floating-point type this is NaN, so a result computed from it shows.
inline constexpr unsigned char kPoison = 0xFF;

// Room past the end of UB that stands for the vector registers, where the high-level library keeps values that its
// caller gave it no room for. Only operands with this owner reach it.
inline constexpr uint32_t kRegisterFileAddress = 1U << 19;
inline constexpr uint32_t kRegisterFileBytes = 8192;

class CoreMemory {
public:
    CoreMemory(const chip::Architecture& arch, device::CoreKind kind);

    // Memory from a cache that the process shares. Every buffer reads as poison.
    static std::unique_ptr<CoreMemory> acquire(const chip::Architecture& arch, device::CoreKind kind);
    static void release(std::unique_ptr<CoreMemory> memory);

    // What to add to an address of the space to get a host address.
    uint64_t base(Space space) const { return bases_[indexOf(space)]; }
    // 0 for a buffer that this kind of core lacks.
    uint32_t capacity(Space space) const { return capacities_[indexOf(space)]; }

    // Buffers are poisoned as far as they are used. Bytes below this mark are ready; the rest hold stale data.
    uint32_t reached(Space space) const { return reached_[indexOf(space)]; }
    void reach(Space space, uint64_t end);

    const Mapping& buffer(Space space) const { return buffers_[indexOf(space)]; }
    const Mapping& stack() const { return stack_; }

private:
    uint64_t bases_[kSpaceCount] = {};
    uint32_t reached_[kSpaceCount] = {};
    uint32_t capacities_[kSpaceCount] = {};
    Mapping buffers_[kSpaceCount];
    Mapping stack_;
    chip::Arch arch_;
    device::CoreKind kind_;
};

}  // namespace belay::machine
