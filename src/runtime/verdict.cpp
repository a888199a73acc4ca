#include "runtime/verdict.h"

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "os/lineage.h"
#include "os/tally.h"
#include "report/findings_log.h"
#include "report/source_text.h"
#include "runtime/process.h"
#include "runtime/settings.h"

namespace belay::runtime {
namespace {

using Fate = report::FindingsLog::Fate;

// A new finding reaches the file at once, since the process may never reach its exit handlers. So do this many repeats.
constexpr uint64_t kRepeatsSavedAtOnce = 100;

// Never destroyed, like all of the runtime's state: static destructors may still call it.
report::FindingsLog* findingsLog = nullptr;
const report::FindingsFile* findingsFile = nullptr;

bool isForkedChild = false;
std::atomic<bool> failedHere = false;
std::atomic<bool> usedDevice = false;
std::atomic<bool> ranOperator = false;
std::atomic<bool> ranKernel = false;
std::atomic<uint64_t> reported = 0;
std::atomic<uint64_t> repeatsSaved = 0;

void say(const std::string& text) { std::fprintf(stderr, "belay: %s\n", report::printable(text).c_str()); }

std::string describeWriteError(std::error_code error) {
    return fmt::format("cannot write the findings to {}: {}", settings().findingsPath, error.message());
}

void fail() {
    // Such a process is expected to have findings, and fails no process above it either.
    if (settings().errorExitCode == 0) return;
    failedHere = true;
    os::tell(os::Fact::Failed);
}

// A script may ignore the status.
[[noreturn]] void failToStart(const std::string& reason) {
    fail();
    refuseToStart(reason);
}

std::vector<report::Suppression> readSuppressions() try {
    return report::parseSuppressions(settings().suppress);
} catch (const std::invalid_argument& error) {
    failToStart(fmt::format("BELAY_SUPPRESS: {}", error.what()));
}

report::Baseline readBaseline() try {
    return settings().baselinePath.empty() ? report::Baseline() : report::Baseline(settings().baselinePath);
} catch (const std::invalid_argument& error) {
    failToStart(error.what());
}

bool findingsFileIsBaseline() {
    std::error_code ignored;
    return std::filesystem::equivalent(settings().findingsPath, settings().baselinePath, ignored);
}

bool wantsVerdict() {
    const Settings& given = settings();
    return given.strict || !given.findingsPath.empty() || !given.baselinePath.empty() || !given.suppress.empty() ||
           std::getenv("BELAY_ERROR_EXITCODE") != nullptr;
}

// Null if something was checked, or if nobody would expect it.
const char* whyNothingWasChecked() {
    if (!os::wasTold(os::Fact::Launched)) {
        if (failedHere) return nullptr;
        if (ranOperator)
            return wantsVerdict() ? "no kernel was launched; operators have them with --engine npu" : nullptr;
        const bool expected = wantsVerdict() || (usedDevice && !settings().profile.on());
        return expected ? "no kernel was launched" : nullptr;
    }
    const bool expected = wantsVerdict() || !settings().profile.on();
    return ranKernel && !settings().check && expected ? "the checker is off, so only faults were caught" : nullptr;
}

void printRemarks() {
    if (const char* reason = whyNothingWasChecked()) say(fmt::format("nothing was checked: {}", reason));
    std::fputs(findingsLog->remarks().c_str(), stderr);
    if (findingsFileIsBaseline()) say("the findings file is the baseline, so it is left as it is");
}

}  // namespace

void openVerdict() {
    os::openTally();
    os::tell(os::Fact::Started);
    findingsLog = new report::FindingsLog(stderr, readSuppressions(), readBaseline());
    if (settings().findingsPath.empty() || findingsFileIsBaseline()) return;
    findingsFile = new report::FindingsFile(settings().findingsPath, os::runOf("BELAY_FINDINGS"));
    // Fails before a long run and not after it, and leaves no earlier run's findings behind a crash.
    if (const std::error_code error = findingsFile->join()) failToStart(describeWriteError(error));
}

void restartVerdictInChild() {
    isForkedChild = true;
    failedHere = false;
    repeatsSaved = 0;
    os::openTally();
    findingsLog->clear();
}

void logFindings(std::span<machine::Finding> findings, std::span<const machine::CallSite> launchFrames) {
    bool isNew = false;
    bool isRepeat = false;
    for (machine::Finding& finding : findings) {
        const bool counts = finding.severity != machine::Severity::Warning || settings().strict;
        Fate fate = Fate::Printed;
        try {
            fate = findingsLog->add(std::move(finding), launchFrames);
        } catch (const std::bad_alloc&) {
            if (counts) fail();
            throw;
        }
        ++reported;
        isNew |= fate == Fate::Printed;
        isRepeat |= fate == Fate::Repeated;
        if (counts && fate == Fate::Printed) fail();
    }
    if (findingsFile == nullptr || !findingsFile->isRewritable()) return;
    // What cannot be written now is tried again, and named, at exit.
    if (isNew || (isRepeat && repeatsSaved++ < kRepeatsSavedAtOnce)) findingsLog->saveTo(*findingsFile);
}

uint64_t findingsReported() { return reported; }

uint64_t faultsAndErrorsSoFar() { return findingsLog->faultsAndErrors(); }

void noteDeviceUse() { usedDevice = true; }

void noteOperator() { ranOperator.store(true, std::memory_order_relaxed); }

void noteLaunch() {
    ranKernel.store(true, std::memory_order_relaxed);
    os::tell(os::Fact::Launched);
}

bool closeVerdict() {
    if (!isForkedChild) printRemarks();
    const std::string closingLine = findingsLog->closingLine();
    std::fputs(closingLine.c_str(), stderr);
    if (verdictStatus() != 0 && !failedHere) say("a process that this one started has failed");
    if (findingsFile == nullptr || (isForkedChild && closingLine.empty())) return true;
    const std::error_code error = findingsLog->saveTo(*findingsFile);
    if (error) say(describeWriteError(error));
    return !error;
}

int verdictStatus() { return os::wasTold(os::Fact::Failed) ? settings().errorExitCode : 0; }

}  // namespace belay::runtime
