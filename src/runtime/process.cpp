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
#include "runtime/profiling.h"
#include "runtime/settings.h"
#include "runtime/stream.h"

namespace belay::runtime {
namespace {

constexpr int kStrictStatus = 66;
constexpr int kCannotWriteStatus = 74;

pid_t loadingProcess = 0;
std::atomic<uint64_t> reported = 0;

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
    if (std::FILE* file = std::fopen(path.c_str(), "we")) {
        const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
        if (std::fclose(file) == 0 && written) return std::nullopt;
    }
    return fmt::format("cannot write the findings to {}: {}", path, std::strerror(errno));
}

void drainAtExit() {
    if (!isForkedChild()) drainStreams();
}

// Registered before the program's own handlers, so it runs after them.
void finish(int status, void* /*unused*/) {
    if (isForkedChild()) return;
    drainStreams();
    std::cout.flush();
    std::fflush(nullptr);
    const bool profiled = !settings().profile.on() || finishProfiling();
    std::fputs(findingsLog().closingLine().c_str(), stderr);
    int replacement = settings().strict && findingsLog().hasFaultOrError() ? kStrictStatus : 0;
    if (replacement == 0 && !profiled) replacement = kCannotWriteStatus;
    if (!settings().findingsPath.empty()) {
        if (const auto problem = writeFindingsFile(findingsLog().json())) {
            std::fprintf(stderr, "belay: %s\n", report::printable(*problem).c_str());
            if (replacement == 0) replacement = kCannotWriteStatus;
        }
    }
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

uint64_t findingsReported() { return reported; }

uint64_t faultsAndErrorsSoFar() { return findingsLog().faultsAndErrors(); }

Failure hostFault(machine::Kind kind, const char* api, const Frames& frames, Failure failure) {
    reportFinding({.kind = kind,
                   .message = failure.message,
                   .sites = {{.frames = {frames.begin(), frames.end()}, .api = api, .core = "host"}}});
    return failure;
}

}  // namespace belay::runtime
