// Masks, repeats and strides, for every vector instruction. An operation states only its arithmetic.
#pragma once

#include <algorithm>

#include "belay/ascendc/lanes.h"
#include "machine/core.h"
#include "machine/vector/elementwise_kernel.h"

namespace belay::machine {

using device::LaneChoice;
using device::Strides;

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

// Applies the call's mask arguments to the mask register as the chip's library does, and returns the mask that the
// call obeys. A chip that takes counts and lengths as values loads the register only with bits, in Normal mode.
[[gnu::always_inline]] inline MaskRegister applyMask(Core& core, const LaneChoice& choice) {
    using Form = LaneChoice::Form;
    MaskRegister& held = core.mask;
    const bool loads = core.arch().callsLoadMask;
    if (choice.form == Form::Count || (choice.form == Form::CountInRegister && !loads)) [[likely]] {
        if (loads) held = {};
        return {{{choice.mask[0], 0}}, true};
    }
    if (choice.form == Form::CountInRegister || choice.form == Form::MaskInRegister) return held;
    const bool isLength = choice.form == Form::Prefix && (loads || !held.counter);
    const LaneMask bits = isLength ? LaneMask::prefix(choice.mask[0]) : LaneMask{{choice.mask[0], choice.mask[1]}};
    if (loads || (choice.form == Form::Bits && !held.counter)) held.bits = bits;
    return {bits, held.counter};
}

// For the calls that load the register with their bits in Counter mode too, on every chip.
inline void loadMaskBits(Core& core, const LaneChoice& choice) {
    if (choice.form == LaneChoice::Form::Bits) core.mask.bits = {{choice.mask[0], choice.mask[1]}};
}

// The lanes that result from applyMask.
Lanes chooseLanes(Core& core, const LaneChoice& choice, uint32_t perRepeat);

// The same for a call that a chip with callsLoadMask composes of steps with masks. Those leave the mode alone, and the
// caller puts the last step's mask in the register.
Lanes chooseLanesOfSteps(Core& core, const LaneChoice& choice, uint32_t perRepeat);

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

    uint32_t perRepeat() const { return lanesPerRepeat(dst->type, (src0 != nullptr ? src0 : dst)->type); }
};

// The `execute` of every Operation that is passed to issueLanewise.
void executeLanewise(const Instruction& instruction, Core& core);

void issueLanewiseInFull(Core& core, const Operation& operation, const LanewiseCall& call, const LaneChoice& choice);

// The chip reads a repeat's operands before it writes any result. A kernel, which goes forward a SIMD vector at a time,
// does the same unless this holds of dst and a source.
constexpr bool overtakes(uint64_t dst, uint64_t dstBytes, uint64_t src, uint64_t srcBytes) {
    return dst - src - 1 < srcBytes - 1 || (dstBytes > srcBytes && src - dst < dstBytes);
}

// The parameters of an instruction that works on the first `count` elements of each operand.
struct DenseWork {
    LaneKernel kernel;
    uint64_t scalars[2];
    uint64_t count;  // 0 when the instruction carries a StridedWork
    uint8_t sources;
    uint16_t stagedLanes = 0;  // those of a repeat, where dst overtakes a source
};

// If the lanes of the call are plainly the first so many elements of each operand, how many. Otherwise 0.
[[gnu::always_inline]] inline uint64_t plainCount(Core& core, const LanewiseCall& call, const LaneChoice& choice) {
    using Form = LaneChoice::Form;
    const MaskRegister mask = applyMask(core, choice);
    if (choice.form == Form::Count || choice.form == Form::CountInRegister) [[likely]]
        return mask.counter ? mask.bits.words[0] : 0;
    const uint32_t perRepeat = call.perRepeat();
    if (choice.form == Form::Prefix && !mask.counter && choice.mask[0] > perRepeat) return 0;
    if (!mask.counter && !mask.bits.isPrefix()) return 0;
    const uint64_t lanes = mask.counter ? perRepeat : std::min(mask.bits.end(), perRepeat);
    const uint64_t count = mask.counter ? mask.bits.words[0] : lanes * choice.repeats;
    const auto follows = [&](const Operand* operand, Strides strides) {
        return operand == nullptr ||
               (strides.block == 1 &&
                (count <= lanes || uint64_t{strides.repeat} * kBlockBytes * 8 == lanes * bitsOf(operand->type)));
    };
    const bool dense = follows(call.dst, call.strides[0]) && follows(call.src0, call.strides[1]) &&
                       follows(call.src1, call.strides[2]);
    return dense ? count : 0;
}

// A call whose lanes are contiguous and plainly in bounds runs at once, and has an Instruction only if something
// watches. With `oneWidth` the caller says that all operands have elements of one size.
template <bool oneWidth = false>
[[gnu::always_inline]] inline void issueLanewise(Core& core, const Operation& operation, const LanewiseCall& call,
                                                 const LaneChoice& choice) {
    // Setting the mask register twice does no harm.
    const uint64_t count = plainCount(core, call, choice);
    const uint64_t end = core.memory().reached(Space::UB);
    const uint64_t dstBytes = bytesOf(call.dst->type, count);
    const auto bytes = [&](const Operand& operand) { return oneWidth ? dstBytes : bytesOf(operand.type, count); };
    const auto fits = [&](const Operand* operand) {
        constexpr uint64_t kBlockOffsets = uint64_t{UINT32_MAX} / kBlockBytes * kBlockBytes;
        return operand == nullptr || (operand->space == Space::UB && (operand->address & ~kBlockOffsets) == 0 &&
                                      operand->address + bytes(*operand) <= end &&
                                      !overtakes(call.dst->address, dstBytes, operand->address, bytes(*operand)));
    };
    if (count - 1 >= end || core.hasQueuedWork() || call.element != nullptr || !fits(call.dst) || !fits(call.src0) ||
        !fits(call.src1)) [[unlikely]] {
        // A copy, so that the path below keeps the call in registers.
        return issueLanewiseInFull(core, operation, LanewiseCall(call), choice);
    }
    if (!core.quiet()) {
        Instruction instruction(operation, Pipe::V);
        const auto add = [&](const char* name, const Operand* operand, Access access) {
            if (operand != nullptr) instruction.add(name, *operand, access, bytes(*operand)).alignedTo(kBlockBytes);
        };
        add("dst", call.dst, call.readsDst ? Access::Update : Access::Write);
        add(call.src1 != nullptr ? "src0" : "src", call.src0, Access::Read);
        add("src1", call.src1, Access::Read);
        const auto sources = static_cast<uint8_t>(instruction.regions().size() - 1);
        instruction.setParameters(DenseWork{call.kernel, {call.scalars[0], call.scalars[1]}, count, sources});
        instruction.inRunsOfUb = true;
        if (!core.announce(instruction)) return;
    }
    const auto host = [&](const Operand* operand) {
        return operand == nullptr ? nullptr : core.at(Space::UB, operand->address);
    };
    const uint64_t scalars[] = {call.scalars[0], call.scalars[1]};
    call.kernel(host(call.dst), host(call.src0), host(call.src1), count, scalars);
}

// One repeat of a strided operand as contiguous lanes: the operand itself if it already is, or else a copy in `stage`,
// which holds kRepeatBytes. Lanes that are off may hold anything, and none past mask.end() may be read.
const std::byte* gatherRepeat(const std::byte* repeat, ElementType type, uint32_t blockStride, const LaneMask& mask,
                              std::byte* stage);
// Writes the lanes that are on from contiguous `stage` into one repeat of a strided operand.
void scatterRepeat(std::byte* repeat, ElementType type, uint32_t blockStride, const LaneMask& mask,
                   const std::byte* stage);

}  // namespace belay::machine
