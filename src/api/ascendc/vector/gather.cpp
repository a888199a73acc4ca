// Gather, Gatherb, Scatter, Brcb and GatherMask.
#include "isa/vector/gather.h"
#include "api/ascendc/mask.h"
#include "belay/ascendc/vector_gather.h"
#include "isa/vector/gather_mask.h"

namespace belay::device {
namespace {

using chip::call_types::kScatterTypes;

// The library of dav-2201 counts the whole repeats of a gather in 8 bits.
constexpr chip::PerArch<int64_t> kMaxGatherRepeats{256, 65536};
Lanes chooseIndexedLanes(Core& core, ElementType type, const chip::PerArch<TypeSet>& types, const LaneChoice& choice) {
    if (!core.serves(CoreKind::Vector)) return {};
    core.requireType(type, types);
    if (bitsOf(type) == 8 && choice.form != LaneChoice::Form::Count) core.unsupported("8-bit elements with a mask");
    return chooseLanesOfSteps(core, choice, lanesPerRepeat(type));
}

// Whatever mask its last step had. Where there are no steps, a length is loaded all the same, in Normal mode.
void leaveGatherMask(Core& core, const LaneChoice& choice, const Lanes& lanes) {
    if (!core.arch().callsLoadMask) {
        if (choice.form == LaneChoice::Form::Prefix && !controlOf(core).mask.counter)
            controlOf(core).mask.bits = LaneMask::prefix(choice.mask[0]);
    } else if (choice.form != LaneChoice::Form::Count) {
        applyMask(core, choice);
    } else if (lanes.repeats != 0) {
        controlOf(core).mask.bits = lanes.lastMask;
    }
}

// The instructions on whole blocks ignore the mask, but the library turns all of its bits on for them.
void resetMaskBits(Core& core) {
    if (core.arch().callsLoadMask) controlOf(core).mask.bits = MaskRegister{}.bits;
}

// Without an instruction for it, the library holds a built-in pattern in the mask register.
void leavePattern(Core& core, ElementType type, const device::KeepPattern& pattern) {
    if (pattern.bits != nullptr || bitsOf(type) == 8) return;
    const auto [period, first] = kBuiltIns[pattern.builtIn - 1];
    if (period == 1) return;
    const uint64_t word = ~uint64_t{0} / ((1U << period) - 1) << first;
    controlOf(core).mask.bits = {{word, bitsOf(type) == 16 ? word : 0}};
}

}  // namespace

void gather(const Operand& dst, const Operand& src, const Operand& offsets, uint32_t base, const LaneChoice& choice,
            uint16_t dstRepeatStride) {
    Core& core = Core::enter("Gather");
    const Lanes lanes = chooseIndexedLanes(core, dst.type, kMovedTypes, choice);
    leaveGatherMask(core, choice, lanes);
    if (lanes.repeats == 0) return;
    core.requireRange("count", static_cast<int64_t>(lanes.count), 0,
                      kMaxGatherRepeats[core.arch().id] * lanes.perRepeat - 1);
    issueGather(core, dst, src, offsets, base, lanes, dstRepeatStride);
}

void scatter(const Operand& dst, const Operand& src, const Operand& offsets, uint32_t base, const LaneChoice& choice,
             uint16_t srcRepeatStride) {
    Core& core = Core::enter("Scatter");
    const Lanes lanes = chooseIndexedLanes(core, dst.type, kScatterTypes, choice);
    issueScatter(core, dst, src, offsets, base, lanes, srcRepeatStride);
}

void gatherBlocks(const Operand& dst, const Operand& src, const Operand& offsets, uint8_t repeats, Strides dstStrides) {
    Core& core = Core::enter("Gatherb");
    if (!core.serves(CoreKind::Vector)) return;
    resetMaskBits(core);
    issueBlockGather(core, dst, src, offsets, repeats, dstStrides);
}

void broadcastToBlocks(const Operand& dst, const Operand& src, uint8_t repeats, Strides dstStrides) {
    Core& core = Core::enter("Brcb");
    if (!core.serves(CoreKind::Vector)) return;
    resetMaskBits(core);
    issueBroadcast(core, dst, src, repeats, dstStrides);
}

void keepElements(const Operand& dst, const Operand& src, const KeepPattern& pattern, uint16_t repeats,
                  Strides srcStrides) {
    Core& core = Core::enter("GatherMask");
    if (core.serves(CoreKind::Vector)) issueKeep(core, dst, src, pattern, repeats, srcStrides);
}

uint64_t keptCount() { return readKept(Core::enter("GetGatherMaskRemainCount")); }

uint64_t gatherMask(const Operand& dst, const Operand& src, const KeepPattern& pattern, bool counter, uint32_t length,
                    uint16_t repeats, Strides srcStrides) {
    Core& core = Core::enter("GatherMask");
    if (!core.serves(CoreKind::Vector)) return 0;
    const MaskRegister before = controlOf(core).mask;
    controlOf(core).mask = {{{length, 0}}, counter};
    issueKeep(core, dst, src, pattern, repeats, srcStrides);
    controlOf(core).mask.counter = false;
    if (!core.arch().callsLoadMask) {
        controlOf(core).mask = before;
        leavePattern(core, src.type, pattern);
    }
    return readKept(core);
}

}  // namespace belay::device
