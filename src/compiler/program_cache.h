// The programs that `belay run` has built. An entry holds the program and the object of each source, so that an edit
// compiles only what it touches. Each has a manifest of the files it came from, and counts as absent without one.
#pragma once

#include <string>

#include "compiler/cache_folder.h"
#include "compiler/toolchain.h"

namespace belay::compiler {

struct CachedProgram {
    // Keeps other processes from replacing the program before it starts.
    CacheEntry entry;
    std::string path;
};

// Builds the program unless the cache has it from the same command line and the same files.
CachedProgram buildWithCache(const Toolchain& toolchain, const Words& commandLine);

}  // namespace belay::compiler
