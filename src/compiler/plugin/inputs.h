// Lists every path that the compiler looks at, found or not, for the cache of `belay run`.
#pragma once

#include <clang/Frontend/CompilerInstance.h>

namespace belay::plugin {

// Both do nothing unless the driver has named a file for the list.
void watchInputs(clang::CompilerInstance& compiler);
void recordInputs();

}  // namespace belay::plugin
