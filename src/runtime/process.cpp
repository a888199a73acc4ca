#include "runtime/process.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <stdexcept>

#include "numeric/thread_pool.h"
#include "report/findings_log.h"
#include "report/source_text.h"
#include "report/whole_file.h"
#include "runtime/profiling.h"
#include "runtime/settings.h"
#include "runtime/stream.h"

namespace belay::runtime {
namespace {

constexpr int kStrictStatus = 66;
constexpr int kCannotWriteStatus = 74;

pid_t loadingProcess = 0;
std::atomic<uint64_t> reported = 0;
std::atomic<bool> outputWasLost = false;

// A forked child has none of the stream threads, and the findings are its parent's to report.
bool isForkedChild() { return getpid() != loadingProcess; }

// Never destroyed, like all of the runtime's state: static destructors may still call it.
report::FindingsLog& findingsLog() {
    static auto* log = [] {
        try {
            return new report::FindingsLog(stderr, report::parseSuppressions(settings().suppress));
        } catch (const std::invalid_argument& error) {
            refuseToStart(fmt::format("BELAY_SUPPRESS: {}", error.what()));
        }
    }();
    return *log;
}

// Returns what went wrong, if anything.
std::optional<std::string> writeFindingsFile(const std::string& text) {
    const std::string& path = settings().findingsPath;
    const std::error_code error = report::writeWholeFile(path, text);
    if (!error) return std::nullopt;
    return fmt::format("cannot write the findings to {}: {}", path, error.message());
}

void drainAtExit() {
    if (!isForkedChild()) drainStreams();
}

// Returns the status that replaces 0.
int writeResults() try {
    drainStreams();
    std::cout.flush();
    std::fflush(nullptr);
    const bool profiled = !settings().profile.on() || finishProfiling();
    std::fputs(findingsLog().closingLine().c_str(), stderr);
    int replacement = settings().strict && findingsLog().hasFaultOrError() ? kStrictStatus : 0;
    if (replacement == 0 && (!profiled || outputWasLost)) replacement = kCannotWriteStatus;
    if (!settings().findingsPath.empty()) {
        if (const auto problem = writeFindingsFile(findingsLog().json())) {
            std::fprintf(stderr, "belay: %s\n", report::printable(*problem).c_str());
            if (replacement == 0) replacement = kCannotWriteStatus;
        }
    }
    return replacement;
} catch (const std::bad_alloc&) {
    std::fputs("belay: cannot write the results of the run: the host is out of memory\n", stderr);
    return kCannotWriteStatus;
}

// Registered before the program's own handlers, so it runs after them.
void finish(int status, void* /*unused*/) {
    if (isForkedChild()) return;
    const int replacement = writeResults();
    std::fflush(stderr);
    if (replacement != 0 && (status & 0xFF) == 0) _exit(replacement);
}

[[gnu::constructor]] void start() {
    loadingProcess = getpid();
    findingsLog();
    if (settings().threads != 0) numeric::setThreadCount(settings().threads);
    // Fails before a long run and not after it, and leaves no earlier run's findings behind a crash.
    if (!settings().findingsPath.empty()) {
        if (const auto problem = writeFindingsFile("")) refuseToStart(*problem);
    }
    if (settings().profile.on()) startProfiling();
    on_exit(finish, nullptr);

    // exit destroys its thread's objects first, so queued work ends before any static object that it may use.
    struct Drain {
        ~Drain() { drainAtExit(); }
    };
    static thread_local const Drain drain;
}

}  // namespace

void reportFinding(machine::Finding finding, std::span<const machine::CallSite> launchFrames) {
    // Keeps the order when both outputs go to one file.
    std::fflush(stdout);
    findingsLog().add(std::move(finding), launchFrames);
    ++reported;
}

void printKernelOutput(const std::string& text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
    if (!outputWasLost.exchange(true))
        std::fprintf(stderr, "belay: cannot write a kernel's output to standard output: %s\n", std::strerror(errno));
}

void reportLostLaunch(const char* kernel, const std::exception& error) noexcept {
    refuseException("launch", error);
    try {
        reportFinding({.kind = machine::Kind::Capacity, .kernel = kernel, .message = lastRefusal()});
    } catch (const std::exception&) {
        std::fprintf(stderr, "belay: kernel %s was not launched: the host is out of memory\n", kernel);
    }
}

uint64_t findingsReported() { return reported; }

uint64_t faultsAndErrorsSoFar() { return findingsLog().faultsAndErrors(); }

Failure hostFault(machine::Kind kind, const char* api, const Frames& frames, Failure failure) {
    reportFinding({.kind = kind,
                   .message = failure.message,
                   .sites = {{.frames = {frames.begin(), frames.end()}, .api = api, .core = "host"}}});
    return failure;
}

}  // namespace belay::runtime
