#include "compiler/process.h"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "compiler/error.h"
#include "compiler/files.h"

namespace belay::compiler {
namespace {

std::atomic<int> interruptedBy = 0;
bool fileSizeLimitKilled = false;

std::vector<char*> pointersTo(const Words& words) {
    std::vector<char*> pointers;
    for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

// The tool's `stream` goes to `destination`.
pid_t start(const Words& command, char* const* environment, int stream = -1, int destination = -1) {
    if (interruptedBy != 0) throw ToolFailure{1};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (stream >= 0) posix_spawn_file_actions_adddup2(&actions, destination, stream);
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, command[0].c_str(), &actions, nullptr, pointersTo(command).data(), environment);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw Error("cannot run {}: {}", command[0], std::strerror(error));
    return child;
}

int finish(pid_t child, const Words& command) {
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        throw Error("lost {}: {}", command[0], std::strerror(errno));
    if (WIFSIGNALED(status)) throw Error("{} was ended by a signal: {}", command[0], strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status);
}

ToolResult runAndKeep(const Words& command, char* const* environment, int stream) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) throw Error("cannot make a pipe: {}", std::strerror(errno));
    const Descriptor reader(ends[0]);
    const pid_t child = start(command, environment, stream, Descriptor(ends[1]).number());
    std::optional<std::string> text = reader.readToEnd();
    const int status = finish(child, command);
    if (!text) throw Error("lost the output of {}", command[0]);
    return {status, std::move(*text)};
}

}  // namespace

DeferredInterrupts::DeferredInterrupts() {
    struct sigaction note = {};
    note.sa_handler = [](int signal) { interruptedBy = signal; };
    note.sa_flags = SA_RESETHAND;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction current = {};
        if (sigaction(signal, nullptr, &current) != 0 || current.sa_handler == SIG_IGN) continue;
        sigaction(signal, &note, nullptr);
        deferred_.push_back(signal);
    }
}

DeferredInterrupts::~DeferredInterrupts() {
    for (const int signal : deferred_) std::signal(signal, SIG_DFL);
    if (interruptedBy != 0) std::raise(interruptedBy);
}

void surviveFileSizeLimit() { fileSizeLimitKilled |= std::signal(SIGXFSZ, SIG_IGN) == SIG_DFL; }

size_t usableCpus() {
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

std::string findProgram(const std::string& name) {
    const auto isProgram = [](const std::string& path) {
        struct stat status = {};
        return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0;
    };
    if (contains(name, "/")) return isProgram(name) ? name : "";
    const std::string searchPath = std::getenv("PATH") != nullptr ? environmentVariable("PATH") : "/usr/bin:/bin";
    for (const std::string_view folder : split(searchPath, ':')) {
        std::string path = fmt::format("{}/{}", folder.empty() ? "." : folder, name);
        if (isProgram(path)) return path;
    }
    return "";
}

void runTool(const Words& command) {
    if (const int status = finish(start(command, environ), command)) throw ToolFailure{status};
}

ToolResult runToolQuietly(const Words& command) {
    Words environment = {"LANGUAGE=C"};
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (!std::string_view(*entry).starts_with("LANGUAGE=")) environment.emplace_back(*entry);
    }
    return runAndKeep(command, pointersTo(environment).data(), STDERR_FILENO);
}

ToolResult runToolForOutput(const Words& command) { return runAndKeep(command, environ, STDOUT_FILENO); }

void report(const ToolResult& result) {
    std::fwrite(result.text.data(), 1, result.text.size(), stderr);
    if (result.status != 0) throw ToolFailure{result.status};
}

void become(const Words& command) {
    if (fileSizeLimitKilled) std::signal(SIGXFSZ, SIG_DFL);
    // A program in the current folder goes before one on PATH.
    (access(command[0].c_str(), X_OK) == 0 && !std::filesystem::is_directory(command[0]) ? execv : execvp)(
        command[0].c_str(), pointersTo(command).data());
    throw Error("cannot run {}: {}", command[0], std::strerror(errno));
}

}  // namespace belay::compiler
