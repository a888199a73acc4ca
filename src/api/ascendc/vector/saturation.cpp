#include "belay/ascendc/saturation.h"
#include "api/entry.h"

namespace belay::device {
namespace {

using AscendC::SaturationMode;

bool& flagOf(Core& core, SaturationMode mode) {
    constexpr bool Saturation::*kFlags[] = {&Saturation::narrowFloats, &Saturation::float8Nan, &Saturation::integers,
                                            &Saturation::casts};
    core.requireRange("mode", static_cast<int64_t>(mode), 0, std::ssize(kFlags) - 1);
    if (mode == SaturationMode::FLOAT8 && !core.has(Feature::Float8)) core.unsupported("SaturationMode::FLOAT8");
    return controlOf(core).saturation.*kFlags[static_cast<size_t>(mode)];
}

}  // namespace

void setSaturation(SaturationMode mode, bool saturates) { flagOf(Core::enter("SetSaturationFlag"), mode) = saturates; }

bool getSaturation(SaturationMode mode) { return flagOf(Core::enter("GetSaturationFlag"), mode); }

}  // namespace belay::device
