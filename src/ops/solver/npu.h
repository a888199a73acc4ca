#pragma once

#include "belay/acl/stream.h"
#include "ops/solver/host.h"

namespace belay::ops {

// As invertOnHost, for complex matrices up to order kLargestInverse. Copies them to the device and back, and returns
// when the result is there. A failure is that of the runtime call that met it.
aclError invertOnNpu(const char* api, const Matrix& in, const Matrix& out, int64_t count, int32_t* info,
                     aclrtStream stream);

}  // namespace belay::ops
