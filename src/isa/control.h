// The control registers of a core. An instruction keeps what it needs of them, as they were when it was issued.
#pragma once

#include <cstring>
#include "machine/core.h"

namespace belay::isa {

using namespace machine;
using device::AtomicKind;
using device::Strides;

struct MaskRegister {
    LaneMask bits = LaneMask::prefix(kMaxLanes);  // in counter mode, words[0] is a number of elements
    bool counter = false;
};

// Bits of CTRL. The defaults are those of a new launch.
struct Saturation {
    bool narrowFloats = false;  // CTRL[48] clear: a half or bfloat16 infinity becomes the largest number, and NaN 0
    bool float8Nan = true;      // CTRL[50] clear: that rule for NaN holds for 8-bit floats too
    bool integers = false;      // CTRL[53] set: integer arithmetic clamps and does not wrap
    bool casts = true;          // CTRL[59] clear: conversions to integers clamp and do not wrap
    bool global = true;         // CTRL[60] set: casts of registers obey these bits, and not their own SatMode
};

// Bits of CTRL.
struct Hf32Register {
    bool enabled = false;
    bool tiesTowardZero = false;
};

// Bits of CTRL.
struct ProductModes {
    bool hiFloat8 = false;     // CTRL[45]: factors of 8-bit floats are read as HiFloat8
    bool alongNFirst = false;  // CTRL[51]: the order in which fractals are made, which changes no result
};

// The DEQSCALE register: a half, or a packed scale and offset, or the number of the UB block where 16 of those lie.
struct DeqScale {
    uint64_t bits = Half(1).bits;
    device::Owner tableOwner = {};
    bool tableIsTensor = false;
    // The half by which int32_t is scaled. Where InitSocState resets it, it is kept apart from the others.
    uint16_t factor = Half(1).bits;
};

// An instruction that writes global memory keeps a copy in its parameters.
struct AtomicMode {
    AtomicKind op = AtomicKind::None;
    ElementType type = ElementType::Float;  // decides how bytes combine, whatever the tensors' type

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

// Strides are in bytes, from start to start.
struct Loop {
    uint64_t count = 1;
    int64_t dstStride = 0;
    int64_t srcStride = 0;
};

// Of the 3D loads.
struct EdgeRegisters {
    uint32_t padding = 0;
    uint32_t boundary = 0;
};

struct Control {
    MaskRegister mask = {};
    Saturation saturation = {};
    Hf32Register hf32 = {};
    ProductModes product = {};
    DeqScale deqScale = {};
    AtomicMode atomic = {};
    uint8_t idleAtomicKind = 0;  // may be chosen before a type turns atomics on
    uint8_t storeAtomicType = 0;
    // Around each copy between UB and global memory.
    Loop outward[2] = {};
    Loop inward[2] = {};
    // Around each copy of plain or padded bursts from global memory to L1.
    Loop intoL1[2] = {};
    EdgeRegisters edges = {};
};

[[gnu::always_inline]] inline Control& controlOf(Core& core) { return core.state<Control>(); }

inline void resetControl(Core& core) {
    Control& control = controlOf(core);
    control = {.saturation = control.saturation,
               .hf32 = control.hf32,
               .product = control.product,
               .deqScale = control.deqScale};
    if (!core.arch().initResetsControl) return;
    control.saturation = {.narrowFloats = control.saturation.narrowFloats};
    control.hf32 = {};
    control.product = {};
    control.deqScale.factor = DeqScale{}.factor;
}

}  // namespace belay::isa
