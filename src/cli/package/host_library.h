// The shared library of some operators' definitions, tiling and inference.
#pragma once

#include "cli/package/checkout.h"

namespace belay::cli {

void buildHostLibrary(const Paths& sources, const compiler::Words& flags, const Checkout& checkout,
                      const std::filesystem::path& library);

}  // namespace belay::cli
