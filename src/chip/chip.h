// What each SoC has. Code asks these tables; it never tests for a chip by name.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "belay/space.h"

namespace belay::chip {

enum class Arch : uint16_t { Dav2201 = 2201, Dav3510 = 3510 };

// From the oldest.
inline constexpr Arch kArchs[] = {Arch::Dav2201, Arch::Dav3510};

using belay::indexOf;
constexpr size_t indexOf(Arch arch) {
    size_t older = 0;
    for (const Arch other : kArchs) older += other < arch ? 1 : 0;
    return older;
}

// A column of a support table, with values in the order of kArchs. Later architectures take the last one given, so a
// new chip appears only where it differs.
template <typename T>
struct PerArch {
    constexpr PerArch() = default;
    constexpr PerArch(std::initializer_list<T> given) {
        for (size_t i = 0; i < values.size(); ++i) values[i] = given.begin()[std::min(i, given.size() - 1)];
    }

    constexpr const T& operator[](Arch arch) const { return values[indexOf(arch)]; }
    constexpr const T& oldest() const { return values.front(); }
    constexpr const T& newest() const { return values.back(); }

    std::array<T, std::size(kArchs)> values = {};
};

// Hardware that some architectures have.
enum class Feature : uint8_t {
    Registers,        // vector registers, and functions that work on them
    Mutexes,          // between the pipes of a core
    PathsInBlock,     // between the buffers of a block's cores, so that only flags order them
    LoopMode,         // two more loops around a copy
    NdCopy,           // with any strides on both sides
    ScalarsAnywhere,  // a vector call's scalar may come first, or lie in UB
    AtomicCache,      // a cache for scalar atomics, which can be flushed
    Float8,
    MxScales,
    Int4Products,
    SparseProducts,
    OptionalGemv,      // a product of one row may use the layout of a matrix
    DirectL0,          // L0A and L0B can be filled, transposed into by squares, and loaded from global memory
    MatrixLoads,       // one load moves a whole matrix, and no load just a row of fractals
    StridedUnfolding,  // a 3D load has a destination stride
    L1Boundary,        // addresses of a 3D load can wrap around
    WideFixpipe,       // more layouts, conversions and destinations, with strides in elements
    BitModes,          // cube instructions take their fields packed
    Threads,           // SIMT
};

constexpr uint64_t featureSet(std::initializer_list<Feature> features) {
    uint64_t bits = 0;
    for (const Feature feature : features) bits |= uint64_t{1} << static_cast<int>(feature);
    return bits;
}

// The order of a matrix's fractals, then of the elements inside one: Z is row-major and N column-major.
enum class FractalLayout : uint8_t { Zz, Zn, Nz };

struct Architecture {
    Arch id;
    const char* name;
    const char* defaultSoc;
    uint64_t features;
    std::array<uint32_t, kSpaceCount> capacity;  // bytes, by Space; 0 where the buffer does not exist
    uint32_t ubReported;                         // the UB size that platform queries give
    uint32_t l1Reported;
    uint32_t cubeCacheBytes;  // the scalar unit's data cache
    uint32_t vectorCacheBytes;
    FractalLayout l0aLayout;
    uint32_t systemCounterMhz;
    uint32_t mallocPadding;     // bytes that aclrtMalloc adds after rounding up to 32
    bool vectorPipeInOrder;     // the hardware orders dependent vector instructions
    bool crossCoreWaitPerPipe;  // a cross-core wait stops the named pipe and not the scalar unit
    uint8_t crossCoreModes;     // bit n is set when mode n exists
    // A vector call passes its count or its mask's length through the mask register, and not as a value.
    bool callsLoadMask;
    bool estimatesReciprocals;  // Reciprocal and Rsqrt are instructions with 8 bits of precision
    bool initResetsControl;     // InitSocState resets CTRL, but for its bit 48, and the scale of SetDeqScale(half)
    uint32_t scratchBytes;      // at the end of UB, which Select and AddDeqRelu overwrite without a word

    constexpr bool has(Feature feature) const { return (features & featureSet({feature})) != 0; }
    constexpr uint32_t capacityOf(Space space) const { return capacity[indexOf(space)]; }
};

struct Soc {
    const char* name;
    const Architecture* arch;
    uint32_t cubeCores;
    uint32_t vectorCores;
    uint32_t clockMhz;
    uint64_t l2Bytes;
    uint64_t hbmBytes;  // 0 where the vendor publishes none
    // Bytes per cycle and core: the hints that tilers are given, not measurements.
    uint32_t hbmRateHint;
    uint32_t l2RateHint;
};

// On-chip buffers are addressed in blocks, and the vector unit takes a repeat of them at a time.
inline constexpr uint32_t kBlockBytes = 32;
inline constexpr uint32_t kRepeatBytes = 256;
inline constexpr uint32_t kBlocksPerRepeat = kRepeatBytes / kBlockBytes;

inline constexpr uint16_t kAlignments[kSpaceCount] = {1, 32, 32, 512, 512, 64, 64, 64, 32, 32};

// The alignment in bytes of an operand's address, the same on every architecture.
constexpr uint32_t alignmentOf(Space space) { return kAlignments[indexOf(space)]; }

std::span<const Architecture> architectures();
std::span<const Soc> socs();
const Architecture& architecture(Arch arch);
const Soc& defaultSoc(Arch arch);

// Names match in any letter case. Null when there is no such entry.
const Architecture* findArchitecture(std::string_view name);
const Soc* findSoc(std::string_view name);

}  // namespace belay::chip
