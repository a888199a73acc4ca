// What a shared library defines and lacks.
#pragma once

#include <set>
#include <string>

namespace belay::cli {

// `kind` is an option of nm, such as --defined-only.
std::set<std::string> symbolsOf(const std::string& library, const char* kind);
// Those that are neither Belay's nor the system's.
std::set<std::string> missingSymbolsOf(const std::string& library);
// Defines each as a call of this function of belay::opdev, so that only a call that reaches one fails.
std::string refusingSource(const std::set<std::string>& symbols, const char* refusal);

}  // namespace belay::cli
