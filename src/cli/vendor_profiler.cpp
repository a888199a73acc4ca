// msopprof and msprof: the vendor's command lines, run under the timing model.
#include <fmt/chrono.h>

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <random>
#include <sstream>

#include "cli/commands.h"
#include "compiler/error.h"
#include "compiler/process.h"

namespace belay::cli {
namespace {

using compiler::Error;

constexpr const char* kProfilerHelp = R"(Usage: msopprof [simulator] [OPTIONS] PROGRAM [ARGUMENTS]
       msprof op [simulator] [OPTIONS] --application="PROGRAM ARGUMENTS"

Runs a built program under Belay's timing model, and writes its predictions to a new folder OPPROF_<time>_<letters>.

  --output=DIR                  Where that folder goes; here by default
  --launch-count=N              How many launches to report; 1 by default
  --launch-skip-before-match=N  How many to pass over first
  --kernel-name=PREFIX          Only kernels whose names start so
  --soc-version=SOC             A SoC that `belay chips` lists

Options for warm-up, replay and hardware counters are accepted and change nothing, since predictions repeat exactly.
The checker is off unless BELAY_CHECK=on.

Examples:
  msopprof ./demo
  msprof op simulator --soc-version=Ascend910B3 --launch-count=4 --application="./demo 1024"
)";

constexpr std::pair<std::string_view, const char*> kVariables[] = {{"--launch-count", "BELAY_PROFILE_LAUNCHES"},
                                                                   {"--launch-skip-before-match", "BELAY_PROFILE_SKIP"},
                                                                   {"--kernel-name", "BELAY_PROFILE_KERNEL"},
                                                                   {"--soc-version", "BELAY_SOC"}};

std::string newFolderName() {
    std::string letters(16, 'A');
    std::random_device random;
    for (char& letter : letters) letter = static_cast<char>('A' + random() % 26);
    return fmt::format("OPPROF_{:%Y%m%d%H%M%S}_{}", fmt::localtime(std::time(nullptr)), letters);
}

// At spaces, except inside double quotes. No shell sees it.
Words splitCommand(const std::string& text) {
    std::istringstream stream(text);
    Words words;
    for (std::string word; stream >> std::quoted(word);) words.push_back(word);
    return words;
}

}  // namespace

void runVendorProfiler(const Words& words) {
    Words command;
    std::string output = ".";
    setenv("BELAY_PROFILE_LAUNCHES", "1", 1);
    setenv("BELAY_CHECK", "off", 0);
    auto word = words.begin();
    if (word != words.end() && *word == "op") ++word;
    for (; word != words.end() && (word->starts_with('-') || *word == "simulator"); ++word) {
        if (*word == "simulator") {
            setenv("BELAY_PROFILE_LAYOUT", "simulator", 1);
            continue;
        }
        if (*word == "--help" || *word == "-h") return fmt::print("{}", kProfilerHelp);
        const size_t equals = word->find('=');
        const std::string option = word->substr(0, equals);
        if (equals == std::string::npos && word + 1 == words.end()) throw Error("{} needs a value", option);
        const std::string value = equals != std::string::npos ? word->substr(equals + 1) : *++word;
        const auto* variable = std::ranges::find(kVariables, option, &std::pair<std::string_view, const char*>::first);
        if (variable != std::end(kVariables)) {
            setenv(variable->second, value.c_str(), 1);
        } else if (option == "--application") {
            command = splitCommand(value);
        } else if (option == "--output") {
            output = value;
        } else if (!compiler::isOneOf(option, {"--warm-up", "--replay-mode", "--ai-core", "--aic-metrics", "--aic-mode",
                                               "--aic-freq", "--task-time", "--ascendcl", "--runtime-api", "--l2"})) {
            throw Error("the profiler has no option {}; `msopprof --help` lists those that it has", option);
        }
    }
    command.insert(command.end(), word, words.end());
    if (command.empty()) throw Error("the profiler needs a program to run, as in `msopprof ./demo`");
    // Scripts name a program in the current folder without a "./".
    if (command[0].find('/') == std::string::npos && compiler::findProgram(command[0]).empty())
        command[0].insert(0, "./");
    setenv("BELAY_PROFILE", (output + "/" + newFolderName()).c_str(), 1);
    compiler::become(command);
}

}  // namespace belay::cli
