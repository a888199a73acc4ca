#include "cli/request.h"

#include <CLI/CLI.hpp>

#include "compiler/arguments.h"
#include "compiler/error.h"

namespace belay::cli {
namespace {

using compiler::Error;

constexpr const char* kFooter = R"(Flags of `belay cc`, such as -I, -D, -O, -g, -l and -L, go to the build.
Words after -- go to the program. An option sets the variable beside it, which any built program reads.
)";

constexpr const char* kRunExamples = R"(
Examples:
  belay run add.asc
  belay run --arch dav-3510 -DTILE=256 main.cpp kernel.asc -- input.bin
  belay run --strict --timeout 10 --findings findings.json ./build/demo
  belay run --coverage pytest -- -k norm
  belay run --trace-nan --explain 'out[130]' attention.asc
  belay run --findings known.json ./test.sh; belay run --baseline known.json ./test.sh)";

constexpr const char* kProfileExamples = R"(
Examples:
  belay profile add.asc && xdg-open belay-profile/report.html
  belay profile --timing-only --soc Ascend910B3 --out big matmul.asc -- 8192
  belay profile --sweep TILE=1024,4096,8192 --sweep BUFFERS=1,2 add.asc
  belay profile --engine npu ./build/demo)";

constexpr const char* kGdbExamples = R"(
The words after --gdb go to gdb. `belay gdb --script` prints the file that another front end must have gdb source.

Examples:
  belay gdb add.asc
  belay gdb add.asc --gdb -ex 'belay break add block 3' -ex run
  belay gdb python3 -- test_add.py)";

bool isCompilerFlag(const std::string& word) {
    if (compiler::startsWithOneOf(
            word, {"--cce-", "--npu-", "--kernel-", "--tiling-data", "--enable-simt", "--param", "--sysroot"}))
        return true;
    return word.starts_with('-') && !word.starts_with("--") && word != "-h";
}

// They end where the program's arguments start.
Words takeGdbOptions(Words& words) {
    const auto first = std::ranges::find(words, "--gdb");
    if (first == words.end()) return {};
    const auto end = std::find(first, words.end(), "--");
    Words options(first + 1, end);
    words.erase(first, end);
    return options;
}

}  // namespace

std::optional<Request> parseRequest(Words words, Request::Command kind) {
    Request request{kind};
    const bool profiles = kind == Request::Command::Profile;
    const bool debugs = kind == Request::Command::Gdb;
    if (debugs) request.gdbOptions = takeGdbOptions(words);
    CLI::App app(
        fmt::format("Builds the sources, with a cache, and runs the program{}. Takes any command in their place.",
                    profiles ? " under the timing model"
                    : debugs ? " under gdb"
                             : ""),
        request.command());
    app.footer(std::string(kFooter) + (profiles ? kProfileExamples : debugs ? kGdbExamples : kRunExamples));
    if (profiles) {
        request.settings.insert(
            request.settings.begin(),
            {{"--out", "BELAY_PROFILE", "DIR", "Where the files go; belay-profile by default", {}, "belay-profile"},
             {"--kernel", "BELAY_PROFILE_KERNEL", "PREFIX", "Report only kernels whose names start so"},
             {"--skip", "BELAY_PROFILE_SKIP", "N", "Launches to pass over before the first report"},
             {"--launches", "BELAY_PROFILE_LAUNCHES", "N", "Launches to report; 64 by default"},
             {"--l2",
              "BELAY_L2",
              "warm|cold",
              "Whether L2 keeps its lines from launch to launch; warm by default",
              {"warm", "cold"}},
             {"--clock", "BELAY_CLOCK_MHZ", "MHZ", "The cores' clock; by default that of the SoC"},
             {"--trace-limit", "BELAY_TRACE_LIMIT", "N", "Slices in one launch's timeline; 100000 by default"}});
        app.add_flag("--timing-only", request.timingOnly, "Skip the arithmetic and the checker (BELAY_TIMING_ONLY=1)");
        app.add_option("--sweep", request.sweeps, "One run for each value of a macro, and a table. May be repeated")
            ->type_name("NAME=A,B,...")
            ->allow_extra_args(false);
    }
    app.add_option("--arch", request.arch, "dav-2201 (default) or dav-3510")->type_name("ARCH");
    for (Setting& setting : request.settings) {
        const auto store = [&setting](const std::string& value) { setting.value = value; };
        app.add_option_function<std::string>(setting.option, store,
                                             fmt::format("{} ({})", setting.help, setting.variable))
            ->type_name(setting.placeholder);
    }
    app.add_flag("--strict", request.strict, "Count warnings as errors (BELAY_STRICT=1)");
    app.add_flag("--trace-nan", request.tracesNan, "Report the first NaN or infinity of a launch (BELAY_TRACE_NAN=1)");
    if (!debugs) {
        app.add_flag("--coverage", request.countsLines,
                     "Count the kernel lines that run, into coverage.info (BELAY_COVERAGE)");
        app.add_option("--sarif", request.sarif, "Write the findings as SARIF")->type_name("FILE");
    }
    app.add_option("SOURCE", "Source files, or one command")->type_name("")->expected(0, -1);

    // The compiler's flags follow other rules than ours, and their order among the files matters.
    Words options;
    const auto separator = std::find(words.begin(), words.end(), "--");
    for (auto word = words.begin(); word != separator; ++word) {
        const bool isOption = word->starts_with('-') && !isCompilerFlag(*word);
        const CLI::Option* known = isOption ? app.get_option_no_throw(*word) : nullptr;
        const bool hasValue =
            isOption ? known != nullptr && known->get_expected_min() > 0 : compiler::takesSeparateValue(*word);
        Words& destination = isOption ? options : request.build;
        destination.push_back(*word);
        if (hasValue && word + 1 != separator) destination.push_back(*++word);
    }
    if (separator != words.end()) request.programArguments.assign(separator + 1, words.end());
    try {
        app.parse(Words(options.rbegin(), options.rend()));
    } catch (const CLI::CallForHelp&) {
        fmt::print("{}", app.help());
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw Error("{}; `{} --help` lists the options", error.what(), request.command());
    }
    return request;
}

}  // namespace belay::cli
