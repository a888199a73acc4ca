// Where the program called the runtime.
#pragma once

#include <execinfo.h>

#include <array>
#include <bit>

#include "machine/finding.h"

// The return address of the function that uses it, which is meant to be one that programs call.
#define BELAY_API_CALLER reinterpret_cast<::belay::machine::CallSite>(__builtin_return_address(0))

namespace belay::runtime {

// Innermost first, and 0 where unused. Four reach from enqueueKernel through the launch helper and the kernel's host
// function to the line with the chevrons.
using Frames = std::array<machine::CallSite, 4>;

[[gnu::always_inline]] inline Frames callerFrames() {
    std::array<void*, std::tuple_size_v<Frames>> stack = {};
    backtrace(stack.data(), stack.size());
    return std::bit_cast<Frames>(stack);
}

}  // namespace belay::runtime
