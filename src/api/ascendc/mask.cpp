#include "api/ascendc/mask.h"
#include "api/ascendc/kernel_end.h"

namespace belay::api {

void refuseExpandedCount(Core& core, uint64_t count) {
    core.fault(Kind::BadParameter,
               fmt::format("{}: the count in the mask register is {}, the bits of a mask's length", core.api(), count),
               "in Counter mode, set the count with SetVectorMask<T, MaskMode::COUNTER> and pass isSetMask = false");
}

void warnOfLongMask(Core& core, uint64_t length, uint32_t perRepeat) {
    core.warn(fmt::format("mask is {}, but a repeat has only {} of these elements", length, perRepeat),
              "raise the number of repeats, or use the form that takes a count");
}

Lanes chooseLanes(Core& core, const LaneChoice& choice, uint32_t perRepeat) {
    return chooseMasking(core, choice, perRepeat).lanes();
}

Lanes chooseLanesOfSteps(Core& core, const LaneChoice& choice, uint32_t perRepeat) {
    if (!core.arch().callsLoadMask) return chooseLanes(core, choice, perRepeat);
    const MaskRegister before = controlOf(core).mask;
    const Lanes lanes = chooseLanes(core, choice, perRepeat);
    controlOf(core).mask = before;
    if (before.counter && choice.form == Form::Count && lanes.count > perRepeat / 8) {
        core.notice(Kind::BadParameter, Severity::Error,
                    fmt::format("{} is called in Counter mode, where {} takes the masks of its steps as counts",
                                core.api(), core.arch().name),
                    "call SetMaskNorm before line $0");
    }
    return lanes;
}

void requireCountForm(Core& core, const LaneChoice& lanes, ElementType type) {
    if (lanes.form == Form::Count || lanes.form == Form::CountInRegister) return;
    core.unsupported(fmt::format("{} with a mask", nameOf(type)), "use the form that takes a count");
}

}  // namespace belay::api

namespace belay::device {

void setCounterMode(bool counter) {
    Core& core = Core::enter("SetMaskCount");
    controlOf(core).mask.counter = counter;
    core.state<ModeSites>().counter = {core.api(), core.site()};
}

void setMaskBits(uint64_t high, uint64_t low) { controlOf(Core::enter("SetVectorMask")).mask.bits = {{low, high}}; }

void setMaskLength(int64_t length) {
    Core& core = Core::enter("SetVectorMask");
    core.requireRange("len", length, 0, kMaxCount);
    controlOf(core).mask.bits = LaneMask::prefix(static_cast<uint64_t>(length));
}

}  // namespace belay::device
