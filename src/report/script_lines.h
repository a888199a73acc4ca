// Lines of a script, such as Python's, as call sites. No return address looks like one.
#pragma once

#include <optional>

#include "report/source_location.h"

namespace belay::report {

// The same for equal locations. Thread-safe.
machine::CallSite siteOfScriptLine(const SourceLocation& location);
std::optional<SourceLocation> scriptLineAt(machine::CallSite site);

}  // namespace belay::report
