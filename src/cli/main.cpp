#include <fmt/core.h>

#include <cerrno>
#include <cstring>

#include "cli/commands.h"
#include "compiler/error.h"
#include "compiler/files.h"
#include "compiler/process.h"

namespace belay::cli {
namespace {

struct Command {
    std::string_view name;
    std::string_view summary;
    void (*perform)(const Words&);
    // Only for a command without arguments. The others have help of their own.
    std::string_view examples = {};
};

constexpr Command kCommands[] = {
    {"run", "Build, with a cache, and run", run},
    {"profile", "Run, and predict each kernel's time on the chip", profile},
    {"compare", "Put two profiles side by side", compareProfiles},
    {"gdb", "Run under gdb, with printers for tensors and commands for cores", debug},
    {"cc", "Compile and link, with the flags of g++ and of the vendor's compiler", compile},
    {"build", "Build the operators under some folders into a package of aclnn calls", buildPackage},
    {"test", "Run the unit tests of a library's operators", testOperators},
    {"new", "Write an operator project: host code, tiling, kernel and test", writeProject},
    {"env", "Print the shell exports that make find_package(ASC) and ASCEND_HOME_PATH work", printEnvironment,
     "  eval \"$(belay env)\" && cmake -B build && cmake --build build\n  belay env >> ~/.profile\n"},
    {"clangd", "Write a .clangd, so that editors understand Ascend C in this folder", writeClangdSettings},
    {"sarif", "Print a findings file as SARIF, for CI services", printSarif},
    {"link", "Link Belay into /usr/local/Ascend and /etc/Ascend, for scripts that name them", linkIntoSystem},
    {"chips", "List the SoCs with their cores and buffers", printChips,
     "  belay chips\n  belay chips | grep dav-3510\n"},
};

// Build scripts call the vendor's tools by these names.
constexpr std::pair<std::string_view, void (*)(const Words&)> kVendorTools[] = {{"bisheng", compile},
                                                                                {"ccec", compile},
                                                                                {"msopprof", runVendorProfiler},
                                                                                {"msprof", runVendorProfiler},
                                                                                {"op_build", runOpBuild},
                                                                                {"opc", runOpc},
                                                                                {"atc", runAtc},
                                                                                {"msopgen", runMsopgen},
                                                                                {"npu-smi", runNpuSmi}};

bool asksForHelp(std::string_view word) { return compiler::isOneOf(word, {"--help", "-h", "help"}); }

void printHelp(std::FILE* stream) {
    fmt::print(stream,
               "Belay builds and runs Ascend C and AscendCL programs on a CPU.\n\n"
               "Usage: belay COMMAND [ARGUMENTS]\n\nCommands:\n");
    for (const Command& command : kCommands) fmt::print(stream, "  {:<9}{}\n", command.name, command.summary);
    fmt::print(stream, R"help(
Examples:
  belay run add.asc
  belay run --arch dav-3510 --strict main.cpp kernel.asc -- 1024
  belay profile add.asc
  belay cc -g add.asc -o add && gdb ./add
  eval "$(belay env)" && cmake -B build && cmake --build build

`belay COMMAND --help` says more, and `belay --version` gives the release.
)help");
}

void dispatch(const std::string& name, const Words& words) {
    if (asksForHelp(name))
        return words.empty() || asksForHelp(words[0]) ? printHelp(stdout) : dispatch(words[0], {"--help"});
    if (name == "--version") return fmt::print("belay {}\n", BELAY_VERSION);
    if (name == "package") return runPackageStep(words);
    for (const Command& command : kCommands) {
        if (name != command.name) continue;
        if (command.examples.empty() || words.empty()) return command.perform(words);
        if (asksForHelp(words[0])) {
            return fmt::print("Usage: belay {}\n\n{}.\n\nExamples:\n{}", name, command.summary, command.examples);
        }
        throw compiler::Error("`belay {}` takes no arguments, but got '{}'", name, words[0]);
    }
    throw compiler::Error("unknown command '{}'; the commands are {}", name,
                          compiler::listNames(kCommands, [](const Command& command) { return command.name; }));
}

int runCommandLine(Words words) {
    compiler::surviveFileSizeLimit();
    // All that goes through this stream fits, so only the final flush can fail.
    static char buffer[1 << 16];
    std::setvbuf(stdout, buffer, _IOFBF, sizeof buffer);

    const std::string program = compiler::nameOf(words[0]);
    const auto* tool = std::ranges::find_if(kVendorTools, [&](const auto& each) { return each.first == program; });
    if (tool != std::end(kVendorTools)) {
        tool->second(Words(words.begin() + 1, words.end()));
    } else if (words.size() < 2) {
        printHelp(stderr);
        return 2;
    } else {
        dispatch(words[1], Words(words.begin() + 2, words.end()));
    }
    if (std::fflush(stdout) != 0) throw compiler::Error("cannot write to standard output: {}", std::strerror(errno));
    return 0;
}

}  // namespace
}  // namespace belay::cli

int main(int argc, char** argv) {
    try {
        return belay::cli::runCommandLine({argv, argv + argc});
    } catch (const belay::compiler::ToolFailure& failure) {
        return failure.status;
    } catch (const belay::compiler::SourceError& error) {
        std::fprintf(stderr, "%s\n", error.what());
    } catch (const std::exception& error) {
        std::fprintf(stderr, "belay: error: %s\n", error.what());
    }
    return 1;
}
