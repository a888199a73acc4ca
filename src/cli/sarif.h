#pragma once

#include <string>

namespace belay::cli {

// A findings file as SARIF 2.1.0.
std::string sarifOf(const std::string& findingsPath);

}  // namespace belay::cli
