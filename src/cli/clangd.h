#pragma once

#include "cli/commands.h"

namespace belay::cli {

// Writes the .clangd of a folder, for code that is built with these flags.
void writeClangdFile(const std::string& folder, const Words& flags);

}  // namespace belay::cli
