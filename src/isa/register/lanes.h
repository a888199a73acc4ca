// The lanes of a register, and which of them a mask turns on.
#pragma once

#include <cstring>

#include "belay/reg/call.h"
#include "isa/control.h"
#include "isa/register/simd.h"

namespace belay::isa {

using device::kRegisterBytes;
using device::RegisterCall;
using device::RegisterOp;
using device::RegisterShape;
using Mask = vector_bool;

// The call's operation, shapes and options as one word. The caller has just stored them piece by piece, and one wide
// load would wait for those stores to retire.
[[gnu::always_inline]] inline uint64_t formOf(const RegisterCall& call) {
    const auto* bytes = reinterpret_cast<const volatile uint8_t*>(&call);
    uint64_t form = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < offsetof(RegisterCall, out); ++i) form |= uint64_t{bytes[i]} << 8 * i;
    return form;
}

// Room for the largest operand.
struct alignas(32) Scratch {
    std::byte bytes[2 * kRegisterBytes];

    operator std::byte*() { return bytes; }
    operator const std::byte*() const { return bytes; }
};
inline constexpr Scratch kZeros = {};

// Two 4-bit elements make one lane.
constexpr uint32_t laneBytesOf(RegisterShape shape) { return static_cast<uint32_t>(bytesOf(shape.type)); }
constexpr uint32_t sizeOf(RegisterShape shape) {
    return shape.registers == 0 ? sizeof(Mask) : shape.registers * kRegisterBytes;
}
constexpr uint32_t lanesOf(RegisterShape shape) { return sizeOf(shape) >> std::countr_zero(laneBytesOf(shape)); }
// The bits of a mask that one lane takes.
constexpr uint32_t strideOf(RegisterShape shape) { return laneBytesOf(shape) >> (shape.registers / 2); }

// The lowest bit of each lane, for a stride of 1, 2, 4 or 8.
inline constexpr uint64_t kLowestBits[] = {~uint64_t{0}, 0x5555555555555555, 0x1111111111111111, 0x0101010101010101};
constexpr uint64_t lowestBits(uint32_t stride) { return kLowestBits[std::countr_zero(stride)]; }

constexpr bool isSet(const Mask& mask, uint32_t bit) { return ((mask.words[bit / 64] >> (bit % 64)) & 1) != 0; }
constexpr void set(Mask& mask, uint32_t bit) { mask.words[bit / 64] |= uint64_t{1} << (bit % 64); }

template <typename Word>
constexpr Mask maskFrom(Word&& word) {
    return {{word(0), word(1), word(2), word(3)}};
}

constexpr Mask firstLanes(uint32_t count, uint32_t stride) {
    if (count * stride >= kRegisterBytes) return maskFrom([&](uint32_t) { return lowestBits(stride); });
    return maskFrom([bits = count * stride, lowest = lowestBits(stride)](uint32_t i) {
        return bits >= 64 * (i + 1) ? lowest : bits <= 64 * i ? 0 : lowest & ((uint64_t{1} << (bits % 64)) - 1);
    });
}

// A call without a mask has all its lanes on.
constexpr bool allOn(const Mask* mask, uint32_t stride) {
    return mask == nullptr ||
           (~(mask->words[0] & mask->words[1] & mask->words[2] & mask->words[3]) & lowestBits(stride)) == 0;
}

// Every bit of each lane whose bit at `position` is set.
constexpr Mask wholeLanes(const Mask& mask, uint32_t stride, uint32_t position = 0) {
    return maskFrom(
        [&](uint32_t i) { return (mask.words[i] >> position & lowestBits(stride)) * ((1U << stride) - 1); });
}

// Calls visit(lane) for the lanes that are on, in order.
template <typename Visit>
void forEachLaneOn(const Mask& mask, uint32_t stride, Visit&& visit) {
    for (uint32_t i = 0; i < std::size(mask.words); ++i) {
        for (uint64_t bits = mask.words[i] & lowestBits(stride); bits != 0; bits &= bits - 1)
            visit((64 * i + std::countr_zero(bits)) >> std::countr_zero(stride));
    }
}

inline const std::byte* bytesAt(const void* operand) { return static_cast<const std::byte*>(operand); }
inline std::byte* bytesAt(void* operand) { return static_cast<std::byte*>(operand); }
inline const Mask& maskAt(const void* operand) { return *static_cast<const Mask*>(operand); }
inline Mask& maskAt(void* operand) { return *static_cast<Mask*>(operand); }

// memmove stays a call, and so copies with the vectors that the lane kernels read with, not with narrower ones.
inline void copyRegister(void* to, const void* from) { std::memmove(to, from, kRegisterBytes); }

// Each width is a plain move, where memcpy of a variable size would be a call.
inline void copyLane(void* to, const void* from, uint32_t bytes) {
    if (bytes == 4) {
        std::memcpy(to, from, 4);
    } else if (bytes == 2) {
        std::memcpy(to, from, 2);
    } else {
        std::memcpy(to, from, bytes);
    }
}

inline uint64_t laneAt(const void* lanes, uint32_t index, uint32_t laneBytes) {
    uint64_t bits = 0;
    copyLane(&bits, bytesAt(lanes) + size_t{index} * laneBytes, laneBytes);
    return bits;
}

inline void setLane(void* lanes, uint32_t index, uint32_t laneBytes, uint64_t bits) {
    copyLane(bytesAt(lanes) + size_t{index} * laneBytes, &bits, laneBytes);
}

void fillLanes(void* to, RegisterShape shape, uint64_t bits);
// The lanes that are on come from `on`, and the others from `off`.
void selectLanes(void* to, const void* on, const void* off, RegisterShape shape, const Mask* mask);

// Writes the call's destination: `result` where its mask is on, and elsewhere zero or what was there.
inline void commit(const RegisterCall& call, const void* result) {
    selectLanes(call.out[0], result, call.options.merges ? call.out[0] : &kZeros, call.dst, call.mask);
}

}  // namespace belay::isa
