// Everything that one process has found.
#pragma once

#include <cstdio>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "os/fork_safe.h"
#include "report/baseline.h"
#include "report/findings_file.h"
#include "report/located_finding.h"
#include "report/suppression.h"

namespace belay::report {

// Thread-safe.
class FindingsLog {
public:
    enum class Fate : uint8_t { Printed, Repeated, Taken, Suppressed, InBaseline };

    FindingsLog(std::FILE* output, std::vector<Suppression> suppressions, Baseline baseline = {});

    // Prints the finding, unless it is left out or one of the same kind, kernel, calls and lines came before.
    // With `taker`, one that is not left out goes there as JSON, and is neither printed nor in the closing line.
    Fate add(machine::Finding finding, std::span<const machine::CallSite> launchFrames = {},
             std::vector<std::string>* taker = nullptr);
    // As JSON, the latest case of each finding that has occurred since the last call and had no taker.
    std::vector<std::string> takeRecent(bool withWarnings);
    // For a forked child.
    void clear();

    // Repeats count.
    uint64_t faultsAndErrors() const;
    // Lines about the suppressions and the entries of the baseline that have matched nothing, or too much.
    std::string remarks() const;
    // Such as "belay: 1 fault, 2 errors (48 times), 1 suppressed\n". Empty when nothing was found.
    std::string closingLine() const;
    // Adds what the file has not been given yet.
    std::error_code saveTo(const FindingsFile& file);

private:
    struct Seen {
        Fate fate;
        size_t index = 0;  // of one that was printed
    };

    struct Kept {
        std::string id;
        machine::Severity severity;
        uint64_t timesShown = 0;
        std::optional<LocatedFinding> recent = {};
    };

    bool suppresses(const LocatedFinding& located);

    std::FILE* output_;
    std::vector<Suppression> suppressions_;
    std::vector<size_t> findingsBySuppression_;
    Baseline baseline_;
    mutable os::ForkSafe<> mutex_;
    std::unordered_map<std::string, Seen> byIdentity_;
    // Those that were not left out, in both.
    std::vector<Kept> kept_;
    std::vector<Contribution> findings_;
};

}  // namespace belay::report
