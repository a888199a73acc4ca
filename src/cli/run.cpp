#include <unistd.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "cli/commands.h"
#include "cli/supervisor.h"
#include "cli/target.h"
#include "compiler/error.h"
#include "compiler/files.h"
#include "compiler/process.h"
#include "compiler/program_cache.h"

namespace belay::cli {
namespace {

using compiler::Error;

constexpr int kDefaultErrorStatus = 66;
constexpr int kHighestStatus = 255;

constexpr const char* kFooter = R"(Flags of `belay cc`, such as -I, -D, -O, -g, -l and -L, go to the build.
Words after -- go to the program. Each option but --arch sets the variable beside it, which any built program reads.
)";

constexpr const char* kRunExamples = R"(
Examples:
  belay run add.asc
  belay run --arch dav-3510 -DTILE=256 main.cpp kernel.asc -- input.bin
  belay run --strict --timeout 10 --findings findings.json ./build/demo
  belay run --findings known.json ./test.sh; belay run --baseline known.json ./test.sh)";

constexpr const char* kProfileExamples = R"(
Examples:
  belay profile add.asc && xdg-open belay-profile/report.html
  belay profile --timing-only --soc Ascend910B3 --out big matmul.asc -- 8192
  belay profile --engine npu ./build/demo)";

struct Setting {
    const char* option;
    const char* variable;
    const char* placeholder;
    const char* help;
    Words choices = {};
    std::optional<std::string> value = {};
};

struct Request {
    bool profiles;
    std::string arch = {};
    Words build = {};  // sources and compiler flags, in their order
    Words programArguments = {};
    std::vector<Setting> settings = {
        {"--soc", "BELAY_SOC", "SOC", "A SoC that `belay chips` lists"},
        {"--check", "BELAY_CHECK", "on|off", "Look for races and other mistakes; on by default", {"on", "off"}},
        {"--findings", "BELAY_FINDINGS", "FILE", "Write the findings as JSON"},
        {"--baseline", "BELAY_BASELINE", "FILE", "Report and count only what this findings file lacks"},
        {"--suppress", "BELAY_SUPPRESS", "LIST", "Known findings to leave out, such as race:add.asc:18"},
        {"--error-exitcode", "BELAY_ERROR_EXITCODE", "N", "Replaces status 0 after a fault or error; 66 by default"},
        {"--new-memory", "BELAY_NEW_MEMORY", "poison|zero", "What new device memory holds", {"poison", "zero"}},
        {"--engine", "BELAY_ENGINE", "host|npu", "What runs the operators; host by default", {"host", "npu"}},
        {"--threads", "BELAY_THREADS", "N", "Threads to use; all CPUs by default"},
        {"--timeout", "BELAY_TIMEOUT", "SECONDS", "End a launch that runs longer; no limit by default"},
    };
    bool strict = false;
    bool timingOnly = false;

    const char* command() const { return profiles ? "belay profile" : "belay run"; }
    const std::optional<std::string>& valueOf(std::string_view option) const {
        return std::find_if(settings.begin(), settings.end(), [&](auto& s) { return s.option == option; })->value;
    }
};

bool isCompilerFlag(const std::string& word) {
    if (compiler::startsWithOneOf(
            word, {"--cce-", "--npu-", "--kernel-", "--tiling-data", "--enable-simt", "--param", "--sysroot"}))
        return true;
    return word.starts_with('-') && !word.starts_with("--") && word != "-h";
}

// Empty if only help was asked for.
std::optional<Request> parseRequest(const Words& words, bool profiles) {
    Request request{profiles};
    CLI::App app(
        fmt::format("Builds the sources, with a cache, and runs the program{}. Takes a built program in their place.",
                    profiles ? " under the timing model" : ""),
        request.command());
    app.footer(std::string(kFooter) + (profiles ? kProfileExamples : kRunExamples));
    if (profiles) {
        request.settings.insert(
            request.settings.begin(),
            {{"--out", "BELAY_PROFILE", "DIR", "Where the files go; belay-profile by default", {}, "belay-profile"},
             {"--kernel", "BELAY_PROFILE_KERNEL", "PREFIX", "Report only kernels whose names start so"},
             {"--skip", "BELAY_PROFILE_SKIP", "N", "Launches to pass over before the first report"},
             {"--launches", "BELAY_PROFILE_LAUNCHES", "N", "Launches to report; 64 by default"},
             {"--trace-limit", "BELAY_TRACE_LIMIT", "N", "Slices in one launch's timeline; 100000 by default"}});
        app.add_flag("--timing-only", request.timingOnly, "Skip the arithmetic and the checker (BELAY_TIMING_ONLY=1)");
    }
    app.add_option("--arch", request.arch, "dav-2201 (default) or dav-3510")->type_name("ARCH");
    for (Setting& setting : request.settings) {
        const auto store = [&setting](const std::string& value) { setting.value = value; };
        app.add_option_function<std::string>(setting.option, store,
                                             fmt::format("{} ({})", setting.help, setting.variable))
            ->type_name(setting.placeholder);
    }
    app.add_flag("--strict", request.strict, "Count warnings as errors (BELAY_STRICT=1)");
    app.add_option("SOURCE", "Source files, or one built program")->type_name("")->expected(0, -1);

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

bool isPositiveDecimal(const std::string& text) {
    double value = 0;
    const char* const last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, value, std::chars_format::fixed);
    return error == std::errc() && end == last && std::isfinite(value) && value > 0;
}

int errorStatus(const Request& request) {
    const std::optional<std::string>& option = request.valueOf("--error-exitcode");
    const std::string text = option.value_or(compiler::environmentVariable("BELAY_ERROR_EXITCODE"));
    if (!option && text.empty()) return kDefaultErrorStatus;
    int status = 0;
    const char* const last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, status);
    if (error != std::errc() || end != last || status < 0 || status > kHighestStatus) {
        throw Error("{} is '{}'; it must be a number from 0 to {}",
                    option ? "--error-exitcode" : "BELAY_ERROR_EXITCODE", text, kHighestStatus);
    }
    return status;
}

// The one that this command starts anew. Empty if there is none, or if it may hold findings that have to stay.
std::string newFindingsFile(const Request& request) {
    std::error_code ignored;
    const std::string path = request.valueOf("--findings").value_or("");
    const std::string baseline =
        request.valueOf("--baseline").value_or(compiler::environmentVariable("BELAY_BASELINE"));
    const bool isTaken = std::filesystem::equivalent(path, baseline, ignored) ||
                         std::filesystem::equivalent(path, compiler::environmentVariable("BELAY_FINDINGS"), ignored);
    return isTaken ? "" : path;
}

// A script's processes may start in other folders.
void makeAbsolute(const char* variable) {
    const std::string path = compiler::environmentVariable(variable);
    if (!path.empty()) setenv(variable, std::filesystem::absolute(path).c_str(), 1);
}

void exportSettings(const Request& request) {
    if (const auto& timeout = request.valueOf("--timeout"); timeout && !isPositiveDecimal(*timeout)) {
        throw Error("--timeout is '{}'; it must be a number of seconds above 0, such as 10 or 0.5", *timeout);
    }
    const std::string threads = request.valueOf("--threads").value_or("1");
    if (threads.size() > 9 || threads.find_first_not_of("0123456789") != std::string::npos ||
        std::atoi(threads.c_str()) == 0) {
        throw Error("--threads is '{}'; it must be a whole number above 0", threads);
    }
    for (const Setting& setting : request.settings) {
        if (!setting.value) continue;
        if (!setting.choices.empty() &&
            std::count(setting.choices.begin(), setting.choices.end(), setting.value) == 0) {
            throw Error("unknown value '{}' for {}; the choices are {}", *setting.value, setting.option,
                        compiler::listNames(setting.choices, std::identity()));
        }
        setenv(setting.variable, setting.value->c_str(), 1);
    }
    makeAbsolute("BELAY_FINDINGS");
    makeAbsolute("BELAY_BASELINE");
    if (request.strict) setenv("BELAY_STRICT", "1", 1);
    if (request.timingOnly) setenv("BELAY_TIMING_ONLY", "1", 1);
    if (request.profiles && request.valueOf("--out")->empty()) throw Error("--out needs the name of a folder");
}

bool isBuiltProgram(const std::string& word) {
    return !compiler::startsWithOneOf(word, {"-", "@"}) && !compiler::isSourceFile(word) &&
           !compiler::isOneOf(compiler::extensionOf(word), {".o", ".a", ".so"});
}

Words commandOf(const std::string& program, const Request& request) {
    Words command = {program};
    command.insert(command.end(), request.programArguments.begin(), request.programArguments.end());
    return command;
}

void buildAndRun(const std::optional<Request>& request) {
    if (!request) return;
    if (request->build.empty()) throw Error("`{}` needs source files or a built program", request->command());
    const int statusAfterError = errorStatus(*request);
    const std::string findingsFile = newFindingsFile(*request);
    exportSettings(*request);
    const std::optional<std::string>& soc = request->valueOf("--soc");

    if (isBuiltProgram(request->build[0])) {
        const std::string& program = request->build[0];
        if (request->build.size() > 1) {
            throw Error("{} is not a source file, so nothing is built; put the program's arguments after --", program);
        }
        if (access(program.c_str(), F_OK) == 0 && access(program.c_str(), X_OK) != 0) {
            throw Error("{} is not executable, nor named like a source; say -x asc before it to compile it", program);
        }
        if (!request->arch.empty()) throw Error("--arch is fixed when a program is built, and {} already is", program);
        if (soc) socNamed(*soc);
        supervise(commandOf(program, *request), statusAfterError, findingsFile);
    }

    Words commandLine = compiler::expandResponseFiles(request->build);
    if (!request->arch.empty()) commandLine.push_back("--npu-arch=" + request->arch);
    const std::string arch = compiler::parseArguments(commandLine).arch;
    if (soc) {
        const chip::Soc& chosen = socNamed(*soc, arch.empty() ? nullptr : &architectureNamed(arch));
        if (arch.empty()) commandLine.push_back(fmt::format("--npu-arch={}", chosen.arch->name));
    }
    const compiler::Toolchain toolchain = toolchainFor(commandLine);
    const compiler::Arguments& arguments = toolchain.arguments();
    if (arguments.goal != compiler::Goal::Link || !arguments.output.empty() || !arguments.queries.empty()) {
        throw Error("`{}` builds a whole program into its cache; for -o, -c and their kin use `belay cc`",
                    request->command());
    }
    const compiler::CachedProgram program = compiler::buildWithCache(toolchain, commandLine);
    compiler::become(commandOf(program.path, *request));
}

}  // namespace

void run(const Words& words) { buildAndRun(parseRequest(words, false)); }

void profile(const Words& words) { buildAndRun(parseRequest(words, true)); }

}  // namespace belay::cli
