// clock() for device code, beside the C library's for the host.
#pragma once

#include <cstdint>
#include <ctime>

#include "belay/inline.h"

namespace belay::device {
BELAY_ON_DEVICE uint64_t cycles();
}

#ifdef __BELAY_FRONT_END__
// The attribute keeps the two apart where a rule is turned down and every function is on both sides.
BELAY_INLINE BELAY_ON_DEVICE uint64_t clock() __attribute__((enable_if(true, ""))) { return belay::device::cycles(); }
#endif
