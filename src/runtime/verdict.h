// What becomes of the findings: the log, the findings file and the exit status.
#pragma once

#include <atomic>
#include <span>

#include "machine/finding.h"
#include "runtime/settings.h"

namespace belay::report {
class FindingsLog;
class FindingsFile;
}  // namespace belay::report

namespace belay::runtime {

class Verdict {
public:
    // Reads the suppressions and the baseline, and joins the findings file, or refuses.
    explicit Verdict(const Settings& settings);
    // The findings so far are the parent's.
    void restartInChild();

    void log(std::span<machine::Finding> findings, std::span<const machine::CallSite> launchFrames);
    // As JSON, those that count and have occurred since the last call.
    std::vector<std::string> takeRecent();
    // Repeats and suppressed findings too.
    uint64_t reported() const { return reported_; }
    // Repeats count, and findings that are suppressed or in the baseline do not.
    uint64_t faultsAndErrors() const;

    // For the remark that nothing was checked.
    void noteDeviceUse() { usedDevice_ = true; }
    void noteOperator() { ranOperator_.store(true, std::memory_order_relaxed); }
    void noteLaunch();

    // Prints the remarks and the closing line, and completes the findings file. False if that could not be written.
    bool close();
    // What replaces status 0, or 0. Safe in a signal handler.
    int status() const;

private:
    void open();
    void fail();
    const char* whyNothingWasChecked() const;
    void printRemarks() const;

    const Settings& settings_;
    // Never destroyed, like all of the runtime's state: static destructors may still call it.
    report::FindingsLog* log_ = nullptr;
    const report::FindingsFile* file_ = nullptr;
    bool isForkedChild_ = false;
    std::atomic<bool> failedHere_ = false;
    std::atomic<bool> usedDevice_ = false;
    std::atomic<bool> ranOperator_ = false;
    std::atomic<bool> ranKernel_ = false;
    std::atomic<uint64_t> reported_ = 0;
    std::atomic<uint64_t> repeatsSaved_ = 0;
};

}  // namespace belay::runtime
