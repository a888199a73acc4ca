// Runs other programs, never through a shell.
#pragma once

#include <string>

#include "compiler/text.h"

namespace belay::compiler {

struct ToolResult {
    int status;
    std::string diagnostics;
};

// The path that running `name` would use, or empty.
std::string findProgram(const std::string& name);

// Throws ToolFailure unless the tool exits with 0.
void runTool(const Words& command);

// Keeps the tool's standard error, untranslated, in place of showing it.
ToolResult runToolQuietly(const Words& command);

// Replaces this process.
[[noreturn]] void become(const Words& command);

}  // namespace belay::compiler
