// Takes one source file as far as the command line asks.
#pragma once

#include <string>

#include "compiler/toolchain.h"

namespace belay::compiler {

struct Translation {
    Input source;
    std::string output;            // empty for standard output
    std::string dependencyTarget;  // what -MD says depends on the source
    std::string scratch;           // the start of the name of each intermediate file
    // Filled in by translate.
    Words filesRead = {};
    bool isDone = false;
};

void translate(const Toolchain& toolchain, Translation& job);

}  // namespace belay::compiler
