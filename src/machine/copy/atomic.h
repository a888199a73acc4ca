// Stores to global memory that combine with what is there, as SetAtomicAdd and its kin ask for.
#pragma once

#include <cstring>
#include <mutex>

#include "belay/ascendc/copy.h"
#include "machine/core.h"

namespace belay::machine {

using device::AtomicKind;

// A control register. An instruction that writes global memory keeps a copy in its parameters.
struct AtomicMode {
    AtomicKind op = AtomicKind::None;
    ElementType type = ElementType::Float;  // decides how bytes combine, whatever the tensors' type

    static AtomicMode of(Core& core) { return core.controlRegister<AtomicMode>(); }

    bool enabled() const { return op != AtomicKind::None; }
    // Of the region that it stores to.
    Access access() const { return enabled() ? Access::Atomic : Access::Write; }

    // Safe against other threads' atomic stores. Neither pointer needs alignment.
    void store(void* to, const void* from, uint64_t bytes) const {
        if (enabled()) return combine(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes);
        std::memmove(to, from, bytes);
    }

private:
    void combine(std::byte* to, const std::byte* from, uint64_t bytes) const;
};

template <typename T>
constexpr bool isNan(T value) {
    return __builtin_isnan(static_cast<double>(value));
}

// A NaN on either side wins.
template <typename T>
constexpr T atomicMax(T held, T given) {
    return held > given || isNan(held) ? held : given;
}
template <typename T>
constexpr T atomicMin(T held, T given) {
    return held < given || isNan(held) ? held : given;
}

// Whoever updates the element at this address atomically holds this.
std::mutex& atomicLockOf(const void* address);

}  // namespace belay::machine
