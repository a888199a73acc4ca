#pragma once

#include "api/entry.h"

namespace belay::api {

// What the chip's printouts call a kind of core.
inline const char* printedKindOf(const Core& core) { return core.kind() == CoreKind::Cube ? "AIC" : "AIV"; }

}  // namespace belay::api
