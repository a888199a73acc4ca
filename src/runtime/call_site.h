// Where the program called the runtime.
#pragma once

#include <execinfo.h>

#include <array>
#include <cstring>

#include "machine/finding.h"

// The return address of the function that uses it, which is meant to be one that programs call.
#define BELAY_API_CALLER reinterpret_cast<::belay::machine::CallSite>(__builtin_return_address(0))

namespace belay::runtime {

// Innermost first, and 0 where unused. Four reach from launchKernel through the kernel's launcher and the line
// with the chevrons to its caller.
using Frames = std::array<machine::CallSite, 4>;

[[gnu::always_inline]] inline Frames callerFrames() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    constexpr size_t kSkipped = 1;  // the sanitizer's wrapper of backtrace
#else
    constexpr size_t kSkipped = 0;
#endif
    std::array<void*, kSkipped + std::tuple_size_v<Frames>> stack = {};
    backtrace(stack.data(), stack.size());
    Frames frames;
    std::memcpy(frames.data(), stack.data() + kSkipped, sizeof frames);
    return frames;
}

}  // namespace belay::runtime
