// From the count, mask and repeat arguments of a call to its lanes, by way of the mask register.
#pragma once

#include "api/entry.h"
#include "belay/ascendc/lanes.h"
#include "isa/vector/lanes.h"

namespace belay::api {

using device::LaneChoice;
using Form = LaneChoice::Form;

// Far more than UB holds, and small enough for no size to overflow.
inline constexpr int64_t kMaxCount = int64_t{1} << 31;

// Applies the call's mask arguments to the mask register as the chip's library does, and returns the mask that the
// call obeys. A chip that takes counts and lengths as values loads the register only with bits, in Normal mode.
[[gnu::always_inline]] inline MaskRegister applyMask(Core& core, const LaneChoice& choice) {
    MaskRegister& held = controlOf(core).mask;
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
    if (choice.form == LaneChoice::Form::Bits) controlOf(core).mask.bits = {{choice.mask[0], choice.mask[1]}};
}

[[noreturn]] void refuseExpandedCount(Core& core, uint64_t count);
[[gnu::cold]] void warnOfLongMask(Core& core, uint64_t length, uint32_t perRepeat);

// The same, with the checks of its arguments.
[[gnu::always_inline]] inline Masking chooseMasking(Core& core, const LaneChoice& choice, uint32_t perRepeat) {
    const bool counted =
        choice.form == Form::Count || (choice.form == Form::CountInRegister && !core.arch().callsLoadMask);
    if (counted || choice.form == Form::Prefix)
        core.requireRange(counted ? "count" : "mask", static_cast<int64_t>(choice.mask[0]), 0, kMaxCount);
    const MaskRegister mask = applyMask(core, choice);
    if (mask.counter && mask.bits.words[0] > kMaxCount) [[unlikely]] {
        if (mask.bits.isPrefix()) refuseExpandedCount(core, mask.bits.words[0]);
        core.requireRange("the count in the mask register", static_cast<int64_t>(mask.bits.words[0]), 0, kMaxCount);
    }
    if (choice.form == Form::Prefix && choice.mask[0] > perRepeat && !mask.counter) [[unlikely]]
        warnOfLongMask(core, choice.mask[0], perRepeat);
    const bool firstElements = counted || (choice.form == Form::CountInRegister &&
                                           (mask.counter || (mask.bits & LaneMask::prefix(perRepeat)).isPrefix()));
    const LaneMask bits = firstElements && !mask.counter ? mask.bits & LaneMask::prefix(perRepeat) : mask.bits;
    return {{bits, mask.counter}, choice.repeats, perRepeat, firstElements};
}

Lanes chooseLanes(Core& core, const LaneChoice& choice, uint32_t perRepeat);

// The same for a call that a chip with callsLoadMask composes of steps with masks. Those leave the mode alone, and the
// caller puts the last step's mask in the register.
Lanes chooseLanesOfSteps(Core& core, const LaneChoice& choice, uint32_t perRepeat);

// For a type that only the form with a count takes.
void requireCountForm(Core& core, const LaneChoice& lanes, ElementType type);

}  // namespace belay::api
