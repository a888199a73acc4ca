// Compiles a package's kernel for one architecture, one set of types and one tiling key.
#pragma once

#include <optional>

#include "cli/package/bundle.h"

namespace belay::cli {

struct KernelVariant {
    std::string arch;
    Words macros;
    std::optional<uint64_t> key = {};  // without one, the first that the kernel has
};

// Returns the bytes of a library that holds it. The result is cached.
std::string buildKernel(const Bundle& bundle, const KernelVariant& variant);

// Gathers the operator's kernel for a family of chips that Belay has.
Bundle bundleOf(const Json& described, const std::string& family, const std::string& source, const Words& options);

// Throws an Error that names the operator unless the kernel compiles for that combination of its definition.
void checkKernel(const Bundle& bundle, const std::string& family, const Json& combination);

// Writes it where the runtime looks, below a package's op_impl/ai_core/tbe/kernel.
void storeKernel(const Bundle& bundle, const std::string& family, const std::string& kernelFolder);

}  // namespace belay::cli
