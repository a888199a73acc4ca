// Takes one source file as far as the command line asks.
#pragma once

#include <optional>
#include <string>

#include "compiler/toolchain.h"

namespace belay::compiler {

struct Translation {
    Input source;
    std::string output;            // empty for standard output
    std::string dependencyTarget;  // what -MD says depends on the source
    std::string scratch;           // the start of the name of each intermediate file
    std::string dumpPrefix = {};   // the start of the names of coverage files, if not that of the output
    bool listsInputs = false;
    // Filled in by translate. The first is nothing if it cannot be known.
    std::optional<Words> filesRead = {};
    Words pathsProbed = {};  // where a new file could change the result
    bool isDone = false;
};

void translate(const Toolchain& toolchain, Translation& job);

}  // namespace belay::compiler
