#pragma once

#include "belay/ops/solver_handle.h"

namespace belay::ops {

// A null handle stands for the default stream. Throws for one that is not live.
aclrtStream streamOf(aclsolverHandle_t handle);

}  // namespace belay::ops
