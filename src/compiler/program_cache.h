// The programs that `belay run` has built. An entry is a folder with the program and a manifest of the files it came
// from. Whoever holds the folder's lock may change it, and an entry without a manifest counts as absent.
#pragma once

#include <string>

#include "compiler/files.h"
#include "compiler/toolchain.h"

namespace belay::compiler {

struct CachedProgram {
    std::string path;
    // Keeps other processes from replacing the program. It is released by exec.
    Descriptor lock;
};

// Builds the program unless the cache has it from the same command line and the same files.
CachedProgram buildWithCache(const Toolchain& toolchain, const Words& commandLine);

}  // namespace belay::compiler
