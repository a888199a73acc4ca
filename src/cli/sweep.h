#pragma once

#include <functional>

#include "cli/request.h"

namespace belay::cli {

// Profiles a program once for each combination of the request's macros. `build` gives the command for one.
void sweep(const Request& request, const std::function<Words(const Words& macros)>& build);

}  // namespace belay::cli
