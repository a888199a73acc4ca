// Finds an operator among the installed packages.
#pragma once

#include "framework/package/binaries.h"
#include "framework/project/registry.h"

namespace belay::package {

struct PackagedOperator {
    std::string type;
    project::Registry* registry;
    std::string kernelSources;  // a bundle, as `belay package kernel` takes it
    std::vector<Binary> binaries = {};
};

// The operator as it is for the current SoC. `caller`, which may be null, lies in the library whose package comes after
// those of ASCEND_CUSTOM_OPP_PATH and before those under ASCEND_OPP_PATH. Refuses if there is none.
const PackagedOperator& findOperator(const std::string& type, const void* caller);
// The registry of the caller's package, if that has the operator's host code but no kernel for the SoC. Else null.
project::Registry* findInferenceAlone(const std::string& type, const void* caller);

// Refuses if it cannot.
void loadHostCode(const std::string& library, project::Registry& into);

}  // namespace belay::package
