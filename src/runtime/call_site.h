// Where the program called the runtime.
#pragma once

#include <execinfo.h>

#include <array>
#include <atomic>
#include <cstring>

#include "machine/finding.h"

// The return address of the function that uses it, which is meant to be one that programs call.
#define BELAY_API_CALLER reinterpret_cast<::belay::machine::CallSite>(__builtin_return_address(0))

namespace belay::runtime {

// Innermost first, and 0 where unused. Four reach from launchKernel through the kernel's launcher and the line
// with the chevrons to its caller. The last is the line of a script that has led there.
using Frames = std::array<machine::CallSite, 5>;

// Set by a host such as Python. It gives the line that the calling thread runs, or 0.
inline std::atomic<machine::CallSite (*)()> scriptLineFinder = nullptr;

inline machine::CallSite currentScriptLine() {
    const auto find = scriptLineFinder.load(std::memory_order_relaxed);
    return find != nullptr ? find() : 0;
}

[[gnu::always_inline]] inline Frames callerFrames() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    constexpr size_t kSkipped = 1;  // the sanitizer's wrapper of backtrace
#else
    constexpr size_t kSkipped = 0;
#endif
    std::array<void*, kSkipped + std::tuple_size_v<Frames>> stack = {};
    backtrace(stack.data(), stack.size() - 1);
    Frames frames;
    std::memcpy(frames.data(), stack.data() + kSkipped, sizeof frames);
    frames.back() = currentScriptLine();
    return frames;
}

}  // namespace belay::runtime
