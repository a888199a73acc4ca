#include "runtime/process.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>

#include "machine/debugger.h"
#include "numeric/thread_pool.h"
#include "os/fork_safe.h"
#include "os/imports.h"
#include "report/source_location.h"
#include "runtime/coverage.h"
#include "runtime/inspection.h"
#include "runtime/lifetimes.h"
#include "runtime/modules.h"
#include "runtime/profiling.h"
#include "runtime/session.h"
#include "runtime/stream.h"

namespace belay::runtime {
namespace {

constexpr int kCannotWriteStatus = 74;
constexpr int kStatusBits = 0xFF;

pid_t loadingProcess = 0;
pid_t thisProcess = 0;
std::atomic<bool> outputWasLost = false;

// False in a child of vfork or clone, which has its parent's state and runs no fork handler.
bool ownsRuntime() { return getpid() == thisProcess; }

// Returns the status that replaces 0.
int writeResults() try {
    drainStreams();
    if (settings().check && thisProcess == loadingProcess) reportLeaks();
    std::cout.flush();
    std::fflush(nullptr);
    const bool profiled = !settings().profile.on() || thisProcess != loadingProcess || finishProfiling();
    if (thisProcess == loadingProcess) finishInspection();
    const bool counted = saveCoverage();
    const bool saved = session().verdict.close();
    if (const int status = session().verdict.status()) return status;
    return profiled && counted && saved && !outputWasLost ? 0 : kCannotWriteStatus;
} catch (const std::bad_alloc&) {
    std::fputs("belay: cannot write the results of the run: the host is out of memory\n", stderr);
    return session().verdict.status() != 0 ? session().verdict.status() : kCannotWriteStatus;
}

// Registered before the program's own handlers, so it runs after them.
void finish(int status, void* /*unused*/) {
    if (!ownsRuntime()) return;
    const int replacement = writeResults();
    std::fflush(stderr);
    // glibc goes on with the handlers that remain, those of a host that loaded Belay late.
    if (replacement != 0 && (status & kStatusBits) == 0) std::exit(replacement);
}

// These ways out run no handler that is told the status, and may be taken in a signal handler.
int judged(int status) { return (status & kStatusBits) == 0 && ownsRuntime() ? session().verdict.status() : status; }
[[noreturn]] void exitAtOnce(int status) { _exit(judged(status)); }
[[noreturn]] void exitQuickly(int status) { std::quick_exit(judged(status)); }

void redirectProgramCalls() {
    const os::Redirection redirections[] = {{"_exit", reinterpret_cast<void*>(&exitAtOnce)},
                                            {"_Exit", reinterpret_cast<void*>(&exitAtOnce)},
                                            {"quick_exit", reinterpret_cast<void*>(&exitQuickly)},
                                            {"dlclose", reinterpret_cast<void*>(&closeModule)}};
    os::redirectImports(redirections);
}

void prepareFork() {
    streamsSettle();
    os::HeldAcrossFork::lockAll();
}

void startChild() {
    thisProcess = getpid();
    outputWasLost = false;
    os::HeldAcrossFork::renewAll();
    numeric::leaveThreadsToParent();
    restartStreamsInChild();
    restartCoverageInChild();
    session().verdict.restartInChild();
}

[[gnu::constructor]] void start() {
    loadingProcess = thisProcess = getpid();
    atStart(session);
    if (settings().threads != 0) numeric::setThreadCount(settings().threads);
    if (settings().profile.on()) atStart(startProfiling);
    on_exit(finish, nullptr);
    pthread_atfork(prepareFork, os::HeldAcrossFork::unlockAll, startChild);
    redirectProgramCalls();

    // exit destroys its thread's objects first, so queued work ends before any static object that it may use.
    struct Drain {
        ~Drain() {
            if (ownsRuntime()) drainStreams();
        }
    };
    static thread_local const Drain drain;
}

}  // namespace

void noteLoaded(machine::CallSite code) {
    if (report::keepLinesOf(code)) redirectProgramCalls();
}

void reportFindings(std::span<machine::Finding> findings, std::span<const machine::CallSite> launchFrames) {
    if (findings.empty()) return;
    // Keeps the order when both outputs go to one file.
    std::fflush(stdout);
    for (const machine::Finding& finding : findings) machine::showToDebugger(finding);
    session().verdict.log(findings, launchFrames);
}

void reportFinding(machine::Finding finding, std::span<const machine::CallSite> launchFrames) {
    reportFindings({&finding, 1}, launchFrames);
}

void printKernelOutput(const std::string& text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
    if (!outputWasLost.exchange(true))
        std::fprintf(stderr, "belay: cannot write a kernel's output to standard output: %s\n", std::strerror(errno));
}

void reportLostLaunch(const char* kernel, std::exception& error) noexcept {
    const Call call("launch");
    Failure failure = failureOf(error);
    try {
        reportFinding({.kind = machine::Kind::Capacity, .kernel = kernel, .message = failure.what()});
    } catch (const std::exception&) {
        std::fprintf(stderr, "belay: kernel %s was not launched: the host is out of memory\n", kernel);
    }
    setLastError(std::move(failure));
}

Failure hostFault(machine::Kind kind, const char* api, const Frames& frames, Failure failure) {
    reportFinding({.kind = kind,
                   .message = failure.message,
                   .sites = {{.frames = {frames.begin(), frames.end()}, .api = api, .core = "host"}}});
    return failure;
}

}  // namespace belay::runtime
