// AArch64 divides by zero without a trap, so there `belay cc` has the compiler check each divisor and call this.
#ifdef __aarch64__

#include <dlfcn.h>

#include "machine/fiber.h"

extern "C" void __ubsan_handle_divrem_overflow(void* place, void* dividend, void* divisor) {
    using namespace belay::machine;
    if (Fiber* fiber = Fiber::running()) {
        fiber->crash() =
            Crash{Crash::Cause::Division, 0, Trace(reinterpret_cast<CallSite>(__builtin_return_address(0)))};
        fiber->end();
    }
    // Host code goes on as the CPU has it, unless the program has the real sanitizer.
    using Handler = void (*)(void*, void*, void*);
    if (const auto next = reinterpret_cast<Handler>(dlsym(RTLD_NEXT, __func__))) next(place, dividend, divisor);
}

#endif
