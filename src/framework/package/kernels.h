// The kernels of packages, compiled when they are first needed.
#pragma once

#include "belay/project/operator.h"
#include "framework/package/catalog.h"

namespace belay::package {

// For the current SoC. Refuses with what the compiler said.
Kernel::Instance kernelOf(const PackagedOperator& packaged, const std::vector<std::string>& macros, uint64_t tilingKey);

}  // namespace belay::package
