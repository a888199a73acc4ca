// What each SoC has. Code asks these tables; it never tests for a chip by name.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "belay/space.h"

namespace belay::chip {

enum class Arch : uint16_t { Dav2201 = 2201, Dav3510 = 3510 };

// A column of a support table: one value for each architecture.
template <typename T>
struct PerArch {
    T dav2201;
    T dav3510;

    constexpr const T& operator[](Arch arch) const { return arch == Arch::Dav2201 ? dav2201 : dav3510; }
};

// The order of a matrix's fractals, then of the elements inside one: Z is row-major and N column-major.
enum class FractalLayout : uint8_t { Zz, Zn, Nz };

struct Architecture {
    Arch id;
    const char* name;
    const char* defaultSoc;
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
