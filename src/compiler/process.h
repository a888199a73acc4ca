// Runs other programs, never through a shell.
#pragma once

#include <string>

#include "compiler/text.h"

namespace belay::compiler {

struct ToolResult {
    int status;
    std::string text;  // what was kept of all that it wrote
};

// While this exists, a request to stop the process first lets the running tool end and the stack unwind, so that
// temporary files are removed. A second request is obeyed at once.
class DeferredInterrupts {
public:
    DeferredInterrupts();
    DeferredInterrupts(const DeferredInterrupts&) = delete;
    DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;
    ~DeferredInterrupts();

private:
    std::vector<int> deferred_;
};

// Makes a write past `ulimit -f` fail with an error, here and in the tools, where it would kill the writer.
void surviveFileSizeLimit();

size_t usableCpus();

// The path that running `name` would use, or empty.
std::string findProgram(const std::string& name);

// Throws ToolFailure unless the tool exits with 0.
void runTool(const Words& command);

// Keeps the tool's standard error, untranslated, in place of showing it.
ToolResult runToolQuietly(const Words& command);

// Keeps the tool's standard output.
ToolResult runToolForOutput(const Words& command);

// Shows the text as diagnostics, and throws ToolFailure unless the tool exited with 0.
void report(const ToolResult& result);

// Replaces this process.
[[noreturn]] void become(const Words& command);

}  // namespace belay::compiler
