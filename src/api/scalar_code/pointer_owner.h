#pragma once

#include "api/entry.h"

namespace belay::api {

// The array or tensor that a pointer into UB was made for. None while the core is not observed.
device::Owner ownerOfPointer(Core& core, uint64_t pointer);

}  // namespace belay::api
