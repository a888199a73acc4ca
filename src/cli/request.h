// The command line of `belay run` and its kin.
#pragma once

#include <optional>

#include "cli/commands.h"

namespace belay::cli {

struct Setting {
    const char* option;
    const char* variable;
    const char* placeholder;
    const char* help;
    Words choices = {};
    std::optional<std::string> value = {};
};

struct Request {
    enum class Command : uint8_t { Run, Profile, Gdb };

    Command kind;
    std::string arch = {};
    Words build = {};  // sources and compiler flags, in their order
    Words programArguments = {};
    std::vector<Setting> settings = {
        {"--soc", "BELAY_SOC", "SOC", "A SoC that `belay chips` lists"},
        {"--check", "BELAY_CHECK", "on|off", "Look for races and other mistakes; on by default", {"on", "off"}},
        {"--findings", "BELAY_FINDINGS", "FILE", "Write the findings as JSON"},
        {"--explain", "BELAY_EXPLAIN", "NAME[INDEX]",
         "List the instructions that make this element of a kernel's output"},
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
    bool tracesNan = false;
    bool countsLines = false;
    std::string sarif = {};
    Words sweeps = {};  // each as NAME=A,B,...
    Words gdbOptions = {};

    const char* command() const {
        return kind == Command::Run ? "belay run" : kind == Command::Profile ? "belay profile" : "belay gdb";
    }
    const std::optional<std::string>& valueOf(std::string_view option) const {
        return std::find_if(settings.begin(), settings.end(), [&](auto& s) { return s.option == option; })->value;
    }
};

// Empty if only help was asked for.
std::optional<Request> parseRequest(Words words, Request::Command kind);

}  // namespace belay::cli
