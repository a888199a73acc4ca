// What the rewriter promises for any input. `make fuzz` searches for a broken promise, and the tests replay the
// search's seeds and findings.
#pragma once

#include <string>
#include <string_view>

namespace belay::compiler {

// Stands in for the preprocessor: expands the Ascend C keywords, and repeats each `part in backquotes` so that a short
// input can be deep or long.
std::string expandedForFuzzing(std::string_view input);

// Empty if the rewriter keeps every promise for this input.
std::string brokenPromise(std::string_view input);

}  // namespace belay::compiler
