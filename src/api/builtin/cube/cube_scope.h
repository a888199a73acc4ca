// What the cube's builtins share.
#pragma once

#include "api/ascendc/cube/bare.h"
#include "api/builtin/scope.h"
#include "belay/ascendc/builtin_cube.h"
#include "isa/cube/common.h"

namespace belay::builtin {

using namespace isa;
using namespace isa::cube;
using api::operandIn;
using device::TypedPointer;

// The chips that have a builtin in a given form.
enum class Form : uint8_t { Common, Dav2201, Dav3510 };

class CubeScope : public api::BuiltinScope {
public:
    explicit CubeScope(const char* name, Form form = Form::Common, void* site = __builtin_return_address(0))
        : BuiltinScope(name, site) {
        if (form != Form::Common && core().has(Feature::Registers) != (form == Form::Dav3510)) {
            device::unsupported(core().api(), "does not exist in this form");
        }
    }

    // Null on a vector core, which leaves the instruction to the cube core.
    Core* cube() const { return core().serves(CoreKind::Cube) ? &core() : nullptr; }
};

constexpr uint64_t bitField(uint64_t config, int first, int width) {
    return config >> first & (~uint64_t{0} >> (64 - width));
}

// A register of four fields of 16 bits.
constexpr std::array<uint16_t, 4> quartersOf(uint64_t config) { return std::bit_cast<std::array<uint16_t, 4>>(config); }

template <PointerSpace space>
constexpr Space spaceBehind(device::PointerInto<space> /*pointer*/) {
    return bufferOf(space);
}

inline TypedPointer withType(TypedPointer pointer, ElementType type) {
    pointer.type = type;
    return pointer;
}

inline TypedPointer asNibbles(TypedPointer pointer) {
    return bitsOf(pointer.type) == 4 ? pointer : withType(pointer, ElementType::Int4);
}

// The policies from 4 up take no line of L2.
constexpr bool bypassesL2(uint8_t policy) { return policy >= 4; }

inline Operand inGlobal(TypedPointer pointer, uint8_t l2Policy) {
    Operand operand = operandIn(Space::Global, pointer);
    operand.bypassL2 = bypassesL2(l2Policy);
    return operand;
}

// For the instructions that move elements as they are.
inline void requireMovable(Core& core, const Operand& dst, const Operand& src) {
    using enum ElementType;
    constexpr TypeSet kEverywhere = kWideTypes | TypeSet{Int4, Int8, Uint8};
    core.requireType(src.type, {kEverywhere, kEverywhere | kScaledTypes | TypeSet{HiFloat8}});
    if (dst.type != src.type) core.unsupported(fmt::format("{} to {}", nameOf(src.type), nameOf(dst.type)));
}

// An operand whose pointer has another address in its high half.
struct PairedAddress {
    Operand low;
    uint64_t high;
};

// A pointer from GetPhyAddr has a high half of its own, which operandIn takes off.
inline PairedAddress splitAddress(Space space, TypedPointer pointer) {
    Operand low = operandIn(space, pointer);
    const uint64_t high = low.address >> 32;
    low.address = bitField(low.address, 0, 32);
    return {low, high};
}

}  // namespace belay::builtin
