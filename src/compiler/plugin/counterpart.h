// Only the host's pass sees which instances of a kernel template are launched. This finds them in a device pass.
#pragma once

#include <clang/Sema/Sema.h>

namespace belay::plugin {

struct Counterpart {
    // Null if the device has none.
    clang::FunctionDecl* kernel = nullptr;
    // Then the host's declaration for which none was found.
    std::string missing;
    // That declaration is inside a function whose body was skipped.
    bool isInSkippedBody = false;
};

// Instantiates the declaration if need be. A pointer among the template arguments becomes a global one.
Counterpart counterpartOf(const clang::FunctionDecl& hostsKernel, clang::Sema& device);

}  // namespace belay::plugin
