#include <unistd.h>

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "cli/coverage.h"
#include "cli/request.h"
#include "cli/sarif.h"
#include "cli/supervisor.h"
#include "cli/sweep.h"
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
    if (request.tracesNan) setenv("BELAY_TRACE_NAN", "1", 1);
    if (request.countsLines) setenv("BELAY_COVERAGE", "coverage.info", 0);
    makeAbsolute("BELAY_COVERAGE");
    if (request.kind == Request::Command::Gdb) setenv("BELAY_DEBUGGER", "1", 1);
    if (request.kind == Request::Command::Profile && request.valueOf("--out")->empty())
        throw Error("--out needs the name of a folder");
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

std::string gdbScript() {
    return compiler::Installation::ofThisProgram().libraries() + "/belay/python/belay_gdb/start.py";
}

void checkProgram(const Request& request) {
    const std::string& program = request.build[0];
    if (request.build.size() > 1) {
        throw Error("{} is not a source file, so nothing is built; put the program's arguments after --", program);
    }
    if (access(program.c_str(), F_OK) == 0 && access(program.c_str(), X_OK) != 0) {
        throw Error("{} is not executable, nor named like a source; say -x asc before it to compile it", program);
    }
    if (!request.arch.empty()) throw Error("--arch is fixed when a program is built, and {} already is", program);
    if (!request.sweeps.empty())
        throw Error("--sweep builds sources with each value, and {} is built already", program);
    if (const std::optional<std::string>& soc = request.valueOf("--soc")) socNamed(*soc);
}

compiler::CachedProgram build(const Request& request, const Words& macros) {
    Words commandLine = compiler::expandResponseFiles(request.build) + macros;
    if (!request.arch.empty()) commandLine.push_back("--npu-arch=" + request.arch);
    const std::string arch = compiler::parseArguments(commandLine).arch;
    if (const std::optional<std::string>& soc = request.valueOf("--soc")) {
        const chip::Soc& chosen = socNamed(*soc, arch.empty() ? nullptr : &architectureNamed(arch));
        if (arch.empty()) commandLine.push_back(fmt::format("--npu-arch={}", chosen.arch->name));
    }
    const compiler::Toolchain toolchain = toolchainFor(commandLine);
    const compiler::Arguments& arguments = toolchain.arguments();
    if (arguments.goal != compiler::Goal::Link || !arguments.output.empty() || !arguments.queries.empty()) {
        throw Error("`{}` builds a whole program into its cache; for -o, -c and their kin use `belay cc`",
                    request.command());
    }
    return compiler::buildWithCache(toolchain, commandLine);
}

// For a run whose processes may be many, or whose files have to be finished after it.
[[noreturn]] void superviseRun(const Request& request, const std::string& program, int errorStatus,
                               std::string newFindings) {
    std::optional<compiler::TemporaryFolder> scratch;
    if (!request.sarif.empty() && compiler::environmentVariable("BELAY_FINDINGS").empty())
        setenv("BELAY_FINDINGS", (newFindings = scratch.emplace() / "findings.json").c_str(), 1);
    const std::string coverage = compiler::environmentVariable("BELAY_COVERAGE");
    if (request.countsLines) compiler::writeFile(coverage, "");
    supervise(commandOf(program, request), errorStatus, newFindings, [&] {
        if (request.countsLines) finishCoverage(coverage);
        if (!request.sarif.empty())
            compiler::writeFile(request.sarif, sarifOf(compiler::environmentVariable("BELAY_FINDINGS")));
        scratch.reset();
    });
}

void buildAndRun(const std::optional<Request>& request) {
    if (!request) return;
    if (request->build.empty()) throw Error("`{}` needs source files or a built program", request->command());
    const int statusAfterError = errorStatus(*request);
    const std::string findingsFile = newFindingsFile(*request);
    exportSettings(*request);
    const bool isBuilt = isBuiltProgram(request->build[0]);
    if (isBuilt) checkProgram(*request);
    if (!request->sweeps.empty())
        return sweep(*request, [&](const Words& macros) { return commandOf(build(*request, macros).path, *request); });

    const bool debugs = request->kind == Request::Command::Gdb;
    if (!isBuilt && !debugs && !request->countsLines && request->sarif.empty())
        compiler::become(commandOf(build(*request, {}).path, *request));
    const std::string program = isBuilt ? request->build[0] : build(*request, {}).path;
    if (!debugs) superviseRun(*request, program, statusAfterError, findingsFile);
    const std::string gdb = compiler::findProgram("gdb");
    if (gdb.empty()) throw Error("gdb is not on PATH; install the package gdb");
    compiler::become(Words{gdb, "-q", "-x", gdbScript()} + request->gdbOptions + Words{"--args"} +
                     commandOf(program, *request));
}

}  // namespace

void run(const Words& words) { buildAndRun(parseRequest(words, Request::Command::Run)); }

void profile(const Words& words) { buildAndRun(parseRequest(words, Request::Command::Profile)); }

void debug(const Words& words) {
    if (words == Words{"--script"}) return fmt::print("{}\n", gdbScript());
    buildAndRun(parseRequest(words, Request::Command::Gdb));
}

}  // namespace belay::cli
