// The installation, the two compilers, and the commands of each step.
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
    std::string plugin() const { return prefix + "/lib/belay/plugin.so"; }
    // What ASCEND_HOME_PATH names: the same files under the vendor's names.
    std::string ascendHome() const { return prefix + "/lib/belay/ascend"; }
};

// The architecture to compile for.
struct Target {
    uint16_t arch;    // __NPU_ARCH__
    uint16_t aiCore;  // __CCE_AICORE__
    uint32_t ubBytes;
    std::vector<uint32_t> capacities;  // by Space
    Words macros;                      // more of them, as NAME=VALUE
};

class Toolchain {
public:
    // Device code goes to clang 19 with the plugin. The host compiler is $BELAY_CXX, or g++.
    Toolchain(Installation installation, Target target, Arguments arguments);

    const Installation& installation() const { return installation_; }
    const Target& target() const { return target_; }
    const Arguments& arguments() const { return arguments_; }
    const std::string& hostCompiler() const { return hostCompiler_; }
    const std::string& frontEnd() const { return frontEnd_; }

    // Each of these lacks its inputs and its output.
    Words deviceSourceCommand() const;
    Words hostSourceCommand() const;
    Words otherSourceCommand() const;
    // Preprocesses, to see whether a source has device code and which headers it looks for.
    Words scanCommand(Input::Kind kind) const;
    // For clangd.
    Words editorFlags() const;
    // This lacks only its output.
    Words linkCommand(const Words& inputs) const;

    // Shows the command first under -v. Throws ToolFailure.
    void run(const Words& command) const;
    // The same for a compile or a link, which runs again if the plugin asks for that. A tool does not always say which
    // file it could not write, so this throws an Error that does. An empty output is standard output.
    void make(Words command, const std::string& output) const;
    ToolResult runQuietly(const Words& command) const;

private:
    Words frontEndCommand() const;
    Words dialectFlags() const;
    Words coreMacros(device::CoreKind core) const;
    Words pluginOptions() const;
    Words codeFlags(bool isClang) const;
    void show(const Words& command) const;

    Installation installation_;
    Target target_;
    Arguments arguments_;
    std::string frontEnd_;
    std::string hostCompiler_;
    std::string headerFolder_;  // with links resolved, as the preprocessor will spell it
};

// Passes NAME=VALUE to the plugin.
std::string pluginFlag(std::string_view option);

// A word as a POSIX shell would need it.
std::string quoteForShell(std::string_view word);

}  // namespace belay::compiler
