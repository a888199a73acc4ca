// Starts a block of threads.
#pragma once

#include "belay/simt/built_in.h"

namespace belay::simt {

// Returns when all have ended. `start` runs each of them to its first stop. Null stands for the threads of the launch.
BELAY_ON_VECTOR void runThreads(const dim3* threads, uint64_t limits, void (*start)(void*, device::ThreadBlock&),
                                void* arguments);

// A function that has stops returns at the first, and the library takes it from there.
template <auto function, typename... Arguments>
BELAY_INLINE void call(const dim3* threads, Arguments... arguments) {
    auto runOne = [=]() mutable { function(arguments...); };
    const auto start = [](void* shared, device::ThreadBlock& block) {
        auto own = *static_cast<decltype(runOne)*>(shared);
        for (device::Thread *thread = block.first, *end = block.end; thread != end; ++thread) {
            block.running = thread;
            own();
        }
    };
    runThreads(threads, belayLimitsOf(reinterpret_cast<const void*>(function)), start, &runOne);
}

}  // namespace belay::simt

template <auto funcPtr, typename... Args>
BELAY_INLINE void asc_vf_call(dim3 threadNums, Args&&... args) {
    belay::simt::call<funcPtr>(&threadNums, args...);
}

namespace cce {

using ::dim3;

template <auto funcPtr, typename... Args>
BELAY_INLINE void async_invoke(dim3 threadNums, Args&&... args) {
    belay::simt::call<funcPtr>(&threadNums, args...);
}

}  // namespace cce
