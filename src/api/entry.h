// What every front end starts from. Each function that a header calls begins with Core::enter.
#pragma once

#include "belay/ascendc/operand.h"
#include "isa/control.h"

namespace belay::api {

using namespace isa;

// The core, unless it leaves such calls to the other kind.
[[gnu::always_inline]] inline Core* enterOn(CoreKind kind, const char* api, void* site = __builtin_return_address(0)) {
    Core& core = Core::enter(api, site);
    return core.serves(kind) ? &core : nullptr;
}

}  // namespace belay::api

namespace belay::device {
using namespace api;
}
