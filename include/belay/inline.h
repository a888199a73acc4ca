// What Belay's headers tell the compiler about their functions.
#pragma once

// A call site is the return address of the call into the library. Wrappers vanish at every -O level so that this
// address lies in the user's own function, and debuggers step over them. Only device code may call one.
#define BELAY_INLINE [[gnu::always_inline, gnu::artificial]] inline
// The same for one that host code may call too.
#define BELAY_SHARED_INLINE [[gnu::always_inline]] inline

#ifdef __BELAY_FRONT_END__
#define BELAY_MARK(...) __attribute__((annotate(__VA_ARGS__)))
// For host and device code alike. The folders of the kernel API need not say it.
#define BELAY_ANYWHERE __attribute__((host, device))
#define BELAY_ON_DEVICE __attribute__((device))
#else
#define BELAY_MARK(...)
#define BELAY_ANYWHERE
#define BELAY_ON_DEVICE
#endif

// A kernel that states no type gets the cores that these ask for.
#define BELAY_ON_CUBE BELAY_MARK("belay.on_cube")
#define BELAY_ON_VECTOR BELAY_MARK("belay.on_vector")
#define BELAY_ON_BOTH BELAY_MARK("belay.on_both")
// Work that either kind of core may do, such as a copy.
#define BELAY_ON_EITHER BELAY_MARK("belay.on_either")
