// The operators of a package, as libbelay.so describes them, and the files that follow from that.
#pragma once

#include <nlohmann/json.hpp>

#include "compiler/text.h"

namespace belay::cli {

using Json = nlohmann::json;
using compiler::Words;
using compiler::operator+;
using compiler::operator+=;

// Runs the static initialisers and the definitions in these libraries of host code. Throws Error for a bad one.
Json describeOperators(const Words& libraries);

// Writes aclnn_NAME.h and aclnn_NAME.cpp for each version of the operator, and returns the paths of the second.
Words writeAclnnSources(const Json& described, const std::string& folder, const std::string& prefix = "aclnn");

// All that the vendor's op_build writes, and kDescriptionFile.
void writeGeneratedFiles(const Json& operators, const std::string& folder);
inline constexpr const char* kDescriptionFile = "belay_operators.json";

}  // namespace belay::cli
