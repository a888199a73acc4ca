#include "runtime/verdict.h"

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "os/lineage.h"
#include "os/tally.h"
#include "report/findings_log.h"
#include "report/source_text.h"
#include "runtime/errors.h"
#include "runtime/stream.h"

namespace belay::runtime {
namespace {

using Fate = report::FindingsLog::Fate;

// A new finding reaches the file at once, since the process may never reach its exit handlers. So do this many repeats.
constexpr uint64_t kRepeatsSavedAtOnce = 100;

void say(const std::string& text) { std::fprintf(stderr, "belay: %s\n", report::printable(text).c_str()); }

std::string describeWriteError(const Settings& given, std::error_code error) {
    return fmt::format("cannot write the findings to {}: {}", given.findingsPath, error.message());
}

std::vector<report::Suppression> readSuppressions(const Settings& given) try {
    return report::parseSuppressions(given.suppress);
} catch (const std::invalid_argument& error) {
    refuse(ACL_ERROR_INVALID_PARAM, "BELAY_SUPPRESS: {}", error.what());
}

report::Baseline readBaseline(const Settings& given) try {
    return given.baselinePath.empty() ? report::Baseline() : report::Baseline(given.baselinePath);
} catch (const std::invalid_argument& error) {
    refuse(ACL_ERROR_INVALID_PARAM, "{}", error.what());
}

bool findingsFileIsBaseline(const Settings& given) {
    std::error_code ignored;
    return std::filesystem::equivalent(given.findingsPath, given.baselinePath, ignored);
}

bool wantsVerdict(const Settings& given) {
    return given.strict || !given.findingsPath.empty() || !given.baselinePath.empty() || !given.suppress.empty() ||
           std::getenv("BELAY_ERROR_EXITCODE") != nullptr;
}

}  // namespace

Verdict::Verdict(const Settings& settings) : settings_(settings) {
    try {
        open();
    } catch (const Failure&) {
        // A script may ignore the status.
        fail();
        throw;
    }
}

void Verdict::fail() {
    // Such a process is expected to have findings, and fails no process above it either.
    if (settings_.errorExitCode == 0) return;
    failedHere_ = true;
    os::tell(os::Fact::Failed);
}

// Null if something was checked, or if nobody would expect it.
const char* Verdict::whyNothingWasChecked() const {
    if (!os::wasTold(os::Fact::Launched)) {
        if (failedHere_) return nullptr;
        if (ranOperator_)
            return wantsVerdict(settings_) ? "no kernel was launched; operators have them with --engine npu" : nullptr;
        const bool expected = wantsVerdict(settings_) || (usedDevice_ && !settings_.profile.on());
        return expected ? "no kernel was launched" : nullptr;
    }
    const bool expected = wantsVerdict(settings_) || !settings_.profile.on();
    return ranKernel_ && !settings_.check && expected ? "the checker is off, so only faults were caught" : nullptr;
}

void Verdict::printRemarks() const {
    if (const char* reason = whyNothingWasChecked()) say(fmt::format("nothing was checked: {}", reason));
    std::fputs(log_->remarks().c_str(), stderr);
    if (findingsFileIsBaseline(settings_)) say("the findings file is the baseline, so it is left as it is");
}

void Verdict::open() {
    os::openTally();
    os::tell(os::Fact::Started);
    log_ = new report::FindingsLog(stderr, readSuppressions(settings_), readBaseline(settings_));
    if (settings_.findingsPath.empty() || findingsFileIsBaseline(settings_)) return;
    file_ = new report::FindingsFile(settings_.findingsPath, os::runOf("BELAY_FINDINGS"));
    // Fails before a long run and not after it, and leaves no earlier run's findings behind a crash.
    if (const std::error_code error = file_->join())
        refuse(ACL_ERROR_INVALID_PARAM, "{}", describeWriteError(settings_, error));
}

void Verdict::restartInChild() {
    isForkedChild_ = true;
    failedHere_ = false;
    repeatsSaved_ = 0;
    os::openTally();
    log_->clear();
}

void Verdict::log(std::span<machine::Finding> findings, std::span<const machine::CallSite> launchFrames) {
    ScriptLaunch* const script = runningTask() != nullptr ? runningTask()->script : nullptr;
    bool isNew = false;
    bool isRepeat = false;
    for (machine::Finding& finding : findings) {
        const bool counts = finding.severity != machine::Severity::Warning || settings_.strict;
        Fate fate = Fate::Printed;
        try {
            fate =
                log_->add(std::move(finding), launchFrames, counts && script != nullptr ? &script->findings : nullptr);
        } catch (const std::bad_alloc&) {
            if (counts) fail();
            throw;
        }
        ++reported_;
        isNew |= fate == Fate::Printed || fate == Fate::Taken;
        isRepeat |= fate == Fate::Repeated;
        if (counts && fate == Fate::Printed) fail();
    }
    if (file_ == nullptr || !file_->isRewritable()) return;
    // What cannot be written now is tried again, and named, at exit.
    if (isNew || (isRepeat && repeatsSaved_++ < kRepeatsSavedAtOnce)) log_->saveTo(*file_);
}

std::vector<std::string> Verdict::takeRecent() { return log_->takeRecent(settings_.strict); }

uint64_t Verdict::faultsAndErrors() const { return log_->faultsAndErrors(); }

void Verdict::noteLaunch() {
    ranKernel_.store(true, std::memory_order_relaxed);
    os::tell(os::Fact::Launched);
}

bool Verdict::close() {
    if (!isForkedChild_) printRemarks();
    const std::string closingLine = log_->closingLine();
    std::fputs(closingLine.c_str(), stderr);
    if (status() != 0 && !failedHere_) say("a process that this one started has failed");
    if (file_ == nullptr || (isForkedChild_ && closingLine.empty())) return true;
    const std::error_code error = log_->saveTo(*file_);
    if (error) say(describeWriteError(settings_, error));
    return !error;
}

int Verdict::status() const { return os::wasTold(os::Fact::Failed) ? settings_.errorExitCode : 0; }

}  // namespace belay::runtime
