// What the program has registered.
#pragma once

#include "belay/project/definition.h"

namespace belay::project {

// Null if there are none.
const HostFunctions* findHostFunctions(const std::string& type);
const ops::OpDef* findDefinition(const std::string& type);

std::vector<std::string> registeredTypes();

}  // namespace belay::project
