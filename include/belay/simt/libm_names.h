// How a device function shares its name with one of the host's C library, such as sqrtf or isnan.
#pragma once

#include "belay/inline.h"

// In a namespace of its own it redeclares nothing, and host code, which cannot call it, finds only the library's. The
// condition makes device code prefer it to those of <cmath> that are constexpr, and so callable there too. A plain
// compiler has no sides to choose by, so there the name must be qualified.
#ifdef __BELAY_FRONT_END__
#define BELAY_LIBM_UNQUALIFIED inline
#define BELAY_LIBM BELAY_INLINE __attribute__((enable_if(true, "")))
#else
#define BELAY_LIBM_UNQUALIFIED
#define BELAY_LIBM BELAY_INLINE
#endif
