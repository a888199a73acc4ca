// Masks, repeats and strides, for every vector instruction. An operation states only its arithmetic.
#pragma once

#include <algorithm>

#include "belay/ascendc/lanes.h"
#include "machine/core.h"
#include "machine/vector/elementwise_kernel.h"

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
constexpr uint32_t lanesPerRepeat(ElementType type, ElementType other = ElementType::Int16) {
    return kRepeatBytes * 8 >> std::countr_zero(std::max({bitsOf(type), bitsOf(other), 16U}));
}
constexpr uint32_t lanesPerBlock(ElementType type) { return kBlockBytes * 8 >> std::countr_zero(bitsOf(type)); }

// `count` elements in whole repeats and a shorter last one, to be laid out by strides.
Lanes countedLanes(uint64_t count, uint32_t perRepeat);

// Applies the call's mask arguments to the mask register as the chip's library does, and reads the result.
Lanes chooseLanes(Core& core, const LaneChoice& choice, uint32_t perRepeat);

// Adds the region that the lanes of a UB operand cover, in its simplest form.
Region& addLanes(Core& core, Instruction& instruction, const char* name, const Operand& operand, Access access,
                 const Lanes& lanes, Strides strides);

// Lays a region out as the lanes of repeats. Its run holds the lanes of one block.
void maskRegion(Region& region, const Lanes& lanes, Strides strides);

// An instruction whose lane i of dst comes from lane i of up to two sources.
struct LanewiseCall {
    LaneKernel kernel;
    const Operand* dst;
    const Operand* src0;  // may be null
    const Operand* src1;  // may be null
    Strides strides[3];   // dst, src0, src1
    uint64_t scalars[2];
    bool readsDst;
    const Operand* element = nullptr;  // when set, its first element is scalars[0]
};

// The `execute` of every Operation that is passed to issueLanewise.
void executeLanewise(const Instruction& instruction, Core& core);

void issueLanewiseInFull(Core& core, const Operation& operation, const LanewiseCall& call, const LaneChoice& choice,
                         uint32_t perRepeat);

// Reads each repeat of the sources whole before it writes that of dst.
void issueByRepeats(Core& core, const Operation& operation, const LanewiseCall& call, const Lanes& lanes);

// A call with a count that is plainly in bounds runs at once, without an Instruction, when nothing would look at one.
[[gnu::always_inline]] inline void issueLanewise(Core& core, const Operation& operation, const LanewiseCall& call,
                                                 const LaneChoice& choice, uint32_t perRepeat) {
    const uint64_t count = choice.mask[0];
    const uint64_t end = core.memory().reached(Space::UB);
    const auto fits = [&](const Operand* operand) {
        return operand == nullptr ||
               (operand->space == Space::UB && operand->address % kBlockBytes == 0 && operand->address < end &&
                bytesOf(operand->type, count) <= end - operand->address);
    };
    const auto host = [&](const Operand* operand) {
        return operand == nullptr ? nullptr : core.at(Space::UB, operand->address);
    };
    if (choice.form == LaneChoice::Form::Count && count - 1 < end && core.quiet() && call.element == nullptr &&
        fits(call.dst) && fits(call.src0) && fits(call.src1)) [[likely]] {
        core.mask = {};
        const uint64_t scalars[] = {call.scalars[0], call.scalars[1]};
        return call.kernel(host(call.dst), host(call.src0), host(call.src1), count, scalars);
    }
    // A copy, so that the path above keeps the call in registers.
    issueLanewiseInFull(core, operation, LanewiseCall(call), choice, perRepeat);
}

// One repeat of a strided operand as contiguous lanes: the operand itself if it already is, or else a copy in `stage`,
// which holds kRepeatBytes. Lanes that are off may hold anything, and none past mask.end() may be read.
const std::byte* gatherRepeat(const std::byte* repeat, ElementType type, uint32_t blockStride, const LaneMask& mask,
                              std::byte* stage);
// Writes the lanes that are on from contiguous `stage` into one repeat of a strided operand.
void scatterRepeat(std::byte* repeat, ElementType type, uint32_t blockStride, const LaneMask& mask,
                   const std::byte* stage);

}  // namespace belay::machine
