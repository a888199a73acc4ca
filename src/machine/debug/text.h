#pragma once

#include "machine/core.h"

namespace belay::machine {

// What the chip's printouts call a kind of core.
inline const char* printedKindOf(const Core& core) { return core.kind() == CoreKind::Cube ? "AIC" : "AIV"; }

}  // namespace belay::machine
