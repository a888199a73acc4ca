// Everything found in one run.
#pragma once

#include <cstdio>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "report/located_finding.h"
#include "report/suppression.h"

namespace belay::report {

// Thread-safe.
class FindingsLog {
public:
    FindingsLog(std::FILE* output, std::vector<Suppression> suppressions);

    // Prints the finding, unless it is suppressed or one of the same kind, kernel and lines came before.
    void add(machine::Finding finding, std::span<const machine::CallSite> launchFrames = {});

    // Repeats count.
    uint64_t faultsAndErrors() const;
    bool hasFaultOrError() const { return faultsAndErrors() != 0; }
    // Such as "belay: 1 fault, 2 errors (48 times), 1 suppressed\n". Empty when nothing was found.
    std::string closingLine() const;
    std::string json() const;

private:
    std::FILE* output_;
    std::vector<Suppression> suppressions_;
    mutable std::mutex mutex_;
    std::vector<LocatedFinding> findings_;
    std::unordered_map<std::string, size_t> indexByIdentity_;
    std::unordered_set<std::string> suppressed_;
};

}  // namespace belay::report
