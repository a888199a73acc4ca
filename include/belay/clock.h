// clock() for device code, beside the C library's for the host.
#pragma once

#include <cstdint>
#include <ctime>

#include "belay/inline.h"

namespace belay::device {
BELAY_ON_DEVICE uint64_t cycles();
}

#ifdef __BELAY_FRONT_END__
BELAY_INLINE BELAY_ON_DEVICE uint64_t clock() { return belay::device::cycles(); }
#endif
