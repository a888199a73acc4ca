#pragma once

#include "machine/launch.h"

namespace belay::api {

// For a launch of a kernel in Ascend C.
extern const machine::FrontEnd kAscendC;

}  // namespace belay::api
