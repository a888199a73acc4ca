// Masks, repeats and strides, for every vector instruction. An operation states only its arithmetic.
#pragma once

#include <algorithm>

#include "belay/ascendc/lanes.h"
#include "machine/core.h"

namespace belay::machine {

using device::LaneChoice;
using device::Strides;

inline constexpr uint32_t kBlockBytes = 32;
inline constexpr uint32_t kRepeatBytes = 256;

// The lanes of an instruction once the mask register has had its say.
struct Lanes {
    // When not 0, the lanes are simply the first `count` elements of each operand and strides do not apply.
    uint64_t count;
    uint64_t repeats;
    uint32_t perRepeat;
    LaneMask mask;
    LaneMask lastMask;

    const LaneMask& maskOf(uint64_t repeat) const { return repeat + 1 == repeats ? lastMask : mask; }
};

// The widest operand fills a repeat. 8-bit operands alone fill half of one, since a mask has 128 bits.
constexpr uint32_t lanesPerRepeat(ElementType widest) { return kRepeatBytes * 8 / std::max(bitsOf(widest), 16U); }

// `count` elements in whole repeats and a shorter last one, to be laid out by strides.
Lanes countedLanes(uint64_t count, uint32_t perRepeat);

// Applies the call's mask arguments to the mask register as the chip's library does, and reads the result.
Lanes chooseLanes(Core& core, const LaneChoice& choice, uint32_t perRepeat);

// Adds the region that the lanes of a UB operand cover, in its simplest form.
Region& addLanes(Core& core, Instruction& instruction, const char* name, const Operand& operand, Access access,
                 const Lanes& lanes, Strides strides);

// Works on `count` contiguous elements. An unused source is null. `dst` may be the same as a source.
using LaneKernel = void (*)(void* dst, const void* src0, const void* src1, size_t count, const uint64_t* scalars);

// An instruction whose lane i of dst comes from lane i of up to two sources.
struct LanewiseCall {
    LaneKernel kernel;
    const Operand* dst;
    const Operand* src0;  // may be null
    const Operand* src1;  // may be null
    Strides strides[3];   // dst, src0, src1
    uint64_t scalars[2];
    bool readsDst;
};

// The `execute` of every Operation that is passed to issueLanewise.
void executeLanewise(const Instruction& instruction, Core& core);

void issueLanewise(Core& core, const Operation& operation, const LanewiseCall& call, const LaneChoice& choice,
                   uint32_t perRepeat);

// One repeat of a strided operand as contiguous lanes: the operand itself if it already is, or else a copy in `stage`,
// which holds kRepeatBytes. Lanes that are off may hold anything, and none past mask.end() may be read.
const std::byte* gatherRepeat(const std::byte* repeat, ElementType type, uint32_t blockStride, const LaneMask& mask,
                              std::byte* stage);
// Writes the lanes that are on from contiguous `stage` into one repeat of a strided operand.
void scatterRepeat(std::byte* repeat, ElementType type, uint32_t blockStride, const LaneMask& mask,
                   const std::byte* stage);

}  // namespace belay::machine
