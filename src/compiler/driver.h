// Carries out a `belay cc` command line.
#pragma once

#include <string>

#include "compiler/toolchain.h"

namespace belay::compiler {

// Returns the sources and headers that the Ascend C inputs read. Intermediate files go under `scratch`, or $TMPDIR if
// that is empty. Throws Error or ToolFailure.
Words build(const Toolchain& toolchain, const std::string& output, const std::string& scratch = "");

}  // namespace belay::compiler
