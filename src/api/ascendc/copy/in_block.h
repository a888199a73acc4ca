#pragma once

#include "api/entry.h"

namespace belay::api {

// Where those bytes of the SSBuffer lie on the host.
void* reachSharedScalars(Core& core, uint64_t offset, uint64_t count);

}  // namespace belay::api
