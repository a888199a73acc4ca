#pragma once

// A call site is the return address of the call into the library. Wrappers vanish at every -O level so that this
// address lies in the user's own function, and debuggers step over them.
#define BELAY_INLINE [[gnu::always_inline, gnu::artificial]] inline
