// What the kernels of element-wise instructions share, whichever SIMD target they are compiled for.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>

#include "belay/ascendc/round_mode.h"
#include "belay/element_type.h"

namespace belay::isa {

// Works on `count` contiguous elements. An unused source is null. `dst` may be the same as a source.
using LaneKernel = void (*)(void* dst, const void* src0, const void* src1, size_t count, const uint64_t* scalars);

// A kernel finds its scalar operand in scalars[0], and this in scalars[1].
struct KernelMode {
    ElementType dst;
    ElementType src;
    Rounding rounding = Rounding::NearestEven;
    bool saturates = false;
    bool keepsNan = false;  // in spite of `saturates`
    bool flushesSubnormals = false;
    bool scalarFirst = false;
    bool roundsShift = false;

    static KernelMode of(const uint64_t* scalars) { return std::bit_cast<KernelMode>(scalars[1]); }
    uint64_t packed() const { return std::bit_cast<uint64_t>(*this); }
};

constexpr bool isInteger(ElementType type) { return type >= ElementType::Int4 && type <= ElementType::Uint64; }

// For the modes up to CAST_ODD.
constexpr Rounding roundingOf(AscendC::RoundMode mode) {
    return mode == AscendC::RoundMode::CAST_NONE ? Rounding::NearestEven
                                                 : static_cast<Rounding>(static_cast<int>(mode) - 1);
}

template <typename T>
T scalarOf(const uint64_t* scalars) {
    T value;
    std::memcpy(&value, scalars, sizeof(T));
    return value;
}

// Runs the elements from `done` to `count` as one whole vector of `lanes`, on copies, so that a SIMD kernel needs no
// code for ragged ends and never touches a byte past its operands.
void runRaggedEnd(LaneKernel kernel, size_t lanes, size_t done, void* dst, const void* src0, const void* src1,
                  size_t count, const uint64_t* scalars);

// A value for each pair of a destination type and a source type.
inline constexpr size_t kElementTypes = static_cast<size_t>(ElementType::Other) + 1;
template <typename T>
using ByTypes = std::array<std::array<T, kElementTypes>, kElementTypes>;

template <typename Table>
constexpr auto& at(Table& table, ElementType dst, ElementType src) {
    return table[static_cast<size_t>(dst)][static_cast<size_t>(src)];
}

// Picks the kernels for the best SIMD target. It runs when the library is loaded; tests call it to try the others.
void chooseVectorKernels();

}  // namespace belay::isa
