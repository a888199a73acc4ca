// Valid calls of the kernel API, some of whose values a trial replaces with wild ones.
//
//     copyBursts(ub(0), gm(0), {4_w, 2_w, 0_w, 0_w});
#pragma once

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <tuple>
#include <vector>

#include "belay/ascendc/lanes.h"
#include "belay/ascendc/operand.h"
#include "belay/launch_abi.h"

namespace belay::test {

using device::KernelType;
using device::Operand;

inline constexpr KernelType kVector = KernelType::Vector;
inline constexpr KernelType kCube = KernelType::Cube;
inline constexpr KernelType kMixed = KernelType::Mixed1To2;

struct Entry {
    const char* name;
    KernelType type;
    void (*call)();
    uint32_t blocks = 1;
};

std::vector<Entry> copyEntries();
std::vector<Entry> cubeEntries();
std::vector<Entry> vectorEntries();
std::vector<Entry> registerEntries();
std::vector<Entry> controlEntries();
std::vector<Entry> builtinEntries();
std::vector<Entry> libraryEntries();
std::vector<Entry> matmulEntries();

// The valid value, unless the trial replaces this one with another of so many bits.
uint64_t draw(uint64_t valid, uint32_t bits);
float drawReal(float valid);
// From 0 to count - 1, evenly, whatever the trial replaces.
uint32_t choose(uint32_t count);
bool on3510();

// Becomes any integer, bool or enumeration, and is wild in all of that type's range.
struct Wild {
    template <typename T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>, int> = 0>
    operator T() const {
        return static_cast<T>(tame ? valid : draw(valid, std::is_same_v<T, bool> ? 1 : 8 * sizeof(T)));
    }

    uint64_t valid;
    bool tame = false;
};

constexpr Wild operator""_w(unsigned long long valid) { return {valid}; }

template <typename T>
constexpr Wild wild(T valid) {
    return {static_cast<uint64_t>(valid)};
}

template <typename T>
T pick(std::initializer_list<T> options) {
    return options.begin()[choose(options.size())];
}

// For one of Belay's own enumerations, whose value the header and not the program gives.
template <typename T>
T between(T first, T last) {
    const auto base = static_cast<uint32_t>(first);
    return static_cast<T>(base + choose(static_cast<uint32_t>(last) - base + 1));
}

inline Wild anyBelow(uint32_t count) { return wild(choose(count)); }
inline bool either() { return choose(2) != 0; }
// pipe_t has no fixed type, so it holds only four bits.
inline pipe_t wildPipe(pipe_t valid) { return static_cast<pipe_t>(draw(valid, 4)); }

// One of the valid types, or when wild any type.
ElementType typeAmong(std::initializer_list<ElementType> valid);
inline ElementType realType() { return typeAmong({ElementType::Half, ElementType::Float}); }
inline ElementType movedType() { return typeAmong({ElementType::Int8, ElementType::Half, ElementType::Float}); }

// Tensors of kSlotBytes that do not overlap. Their addresses are wild, and on chip also their positions.
inline constexpr uint32_t kSlotBytes = 4096;
Operand local(AscendC::TPosition position, uint32_t slot, ElementType type);
Operand gm(uint32_t allocation, ElementType type = ElementType::Half);
inline Operand ub(uint32_t slot, ElementType type = ElementType::Half) {
    return local(AscendC::TPosition::VECCALC, slot, type);
}
inline Operand l1(uint32_t slot, ElementType type = ElementType::Half) {
    return local(AscendC::TPosition::A1, slot, type);
}
// A tensor in UB of offsets that step by so many bytes, one of which is wild.
Operand offsetTable(uint32_t slot, uint32_t step);
// What GetPhyAddr gives.
void* pointerTo(const Operand& operand);

// What REGIST_MATMUL_OBJ takes for a Matmul object.
template <typename Handle>
struct Registered {
    using AType = void;
    Handle handle_;
};

// Any form of mask and repeats. It sets the mask register for those forms that read it.
device::LaneChoice lanes(uint32_t repeatBits = 8);
// A stride of the same call. Those that take a count have no strides for the program to get wrong.
Wild stride(uint16_t valid);
inline device::Strides strides() { return {stride(1), stride(8)}; }

}  // namespace belay::test
