// From the names on a command line to the chip tables and the compiler.
#pragma once

#include <string>

#include "chip/chip.h"
#include "compiler/toolchain.h"

namespace belay::cli {

// These throw an Error that lists the allowed names.
const chip::Architecture& architectureNamed(const std::string& name);
// Only the SoCs of `architecture` are allowed, if it is given.
const chip::Soc& socNamed(const std::string& name, const chip::Architecture* architecture = nullptr);

compiler::Toolchain toolchainFor(const compiler::Words& commandLine);

}  // namespace belay::cli
