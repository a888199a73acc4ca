// The installation, the host compiler, and the commands of each step.
#pragma once

#include <string>

#include "compiler/arguments.h"
#include "compiler/process.h"

namespace belay::compiler {

// The build tree has the same shape.
struct Installation {
    std::string prefix;

    static Installation ofThisProgram();

    std::string command() const { return prefix + "/bin/belay"; }
    std::string headers() const { return prefix + "/include"; }
    std::string libraries() const { return prefix + "/lib"; }
    // What ASCEND_HOME_PATH names: the same files under the vendor's names.
    std::string ascendHome() const { return prefix + "/lib/belay/ascend"; }
};

// The architecture to compile for.
struct Target {
    uint16_t arch;    // __NPU_ARCH__
    uint16_t aiCore;  // __CCE_AICORE__
    Words macros;     // more of them, as NAME=VALUE
};

class Toolchain {
public:
    // The host compiler is $BELAY_CXX, or g++.
    Toolchain(Installation installation, Target target, Arguments arguments);

    const Installation& installation() const { return installation_; }
    const Target& target() const { return target_; }
    const Arguments& arguments() const { return arguments_; }
    const std::string& hostCompiler() const { return hostCompiler_; }
    // With links resolved, as the preprocessor will spell it.
    const std::string& headerFolder() const { return headerFolder_; }

    // Each of these lacks its inputs and its output.
    Words preprocessCommand(device::CoreKind core) const;
    Words compileCommand(bool hasTwoBuilds) const;
    Words otherSourceCommand() const;
    Words partialLinkCommand() const;
    // This lacks only its output.
    Words linkCommand(const Words& inputs) const;

    // Shows the command first under -v. Throws ToolFailure.
    void run(const Words& command) const;
    // The same, and returns the text. g++ would give the wrong cause if it could not write that to a file.
    std::string runPreprocessor(const Words& command) const;
    // The same for a link. A linker does not always say which file it could not write, so this throws an Error that
    // does.
    void runLinker(Words command, const std::string& output) const;
    // Runs compileCommand(), forgiving what only the host compiler objects to, and leaves the result to be reported.
    ToolResult runCompiler(Words command) const;

private:
    Words codeFlags() const;
    void show(const Words& command) const;

    Installation installation_;
    Target target_;
    Arguments arguments_;
    std::string hostCompiler_;
    std::string headerFolder_;
    bool isClang_;
};

// A word as a POSIX shell would need it.
std::string quoteForShell(std::string_view word);

}  // namespace belay::compiler
