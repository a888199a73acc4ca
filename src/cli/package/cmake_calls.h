// Reads the calls in a CMakeLists.txt without running it.
#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "compiler/text.h"

namespace belay::cli {

std::string inLowerCase(std::string_view text);

struct CMakeCall {
    std::string name;  // in lower case
    compiler::Words arguments;

    // Those before the first keyword are under "".
    std::map<std::string, compiler::Words> byKeyword(std::initializer_list<std::string_view> keywords) const;
};

// The calls in the branches whose conditions hold. Only the variables that the file sets, and those of its folder, are
// replaced. None if the folder has no such file.
std::vector<CMakeCall> cmakeCallsIn(const std::filesystem::path& folder,
                                    const std::function<bool(const compiler::Words&)>& holds);

// As -D flags, the macros that the folder's targets give to their users. Of a choice, the first is taken.
compiler::Words interfaceDefinitionsIn(const std::filesystem::path& folder);

}  // namespace belay::cli
