// What a kernel leaves on for the next one. Only a TPipe or InitSocState at that one's start turns it off.
#include "api/ascendc/kernel_end.h"

#include "isa/cube/unit_flag.h"

namespace belay::api {
namespace {

void warn(Core& core, const ModeSites::Call& call, const char* mode, const char* reset) {
    if (call.api == nullptr) return;
    const device::Routine routine(call.api, call.site);
    core.notice(Kind::StateLeftOn, Severity::Warning,
                fmt::format("{} leaves {} on when the kernel ends, and the next kernel may find it so", call.api, mode),
                fmt::format("call {} after the work that needs line $0", call.reset != nullptr ? call.reset : reset));
}

}  // namespace

void checkKernelEnd(Core& core) {
    const Control& control = controlOf(core);
    const ModeSites& sites = core.state<ModeSites>();
    const auto isOn = [](const Loop(&loops)[2]) { return loops[0].count != 1 || loops[1].count != 1; };
    if (control.atomic.enabled()) warn(core, sites.atomic, "atomic mode", "SetAtomicNone");
    if (control.mask.counter && core.kind() == CoreKind::Vector)
        warn(core, sites.counter, "Counter mode", "SetMaskNorm");
    if ((isOn(control.inward) || isOn(control.outward)) && core.kind() == CoreKind::Vector)
        warn(core, sites.loops, "loop mode", "ResetLoopModePara");
    if (core.kind() == CoreKind::Cube) cube::checkUnitFlagsAtEnd(core);
}

}  // namespace belay::api
