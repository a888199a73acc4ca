// The format of the findings file.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/anchor.h"
#include "report/located_finding.h"

namespace belay::report {

// `id` is the same for the repeats of a finding, in any process.
std::string toJson(const LocatedFinding& located, const std::string& id);

// For a script: the same, with the field "text" for what would be printed.
std::string toJsonWithText(const LocatedFinding& located, const std::string& id);

// What one process adds to the file.
struct Contribution {
    std::string json;
    uint64_t count = 0;
    uint64_t saved = 0;  // how much of the count it has added before
};

// The text of a findings file with the contributions added. Text that is no such file counts as an empty one.
std::string withFindings(std::string_view text, std::span<const Contribution> contributions, const std::string& run);
bool holdsFindingsOf(std::string_view text, const std::string& run);

struct RecordedCall {
    SourceLocation location;
    std::optional<Anchor> anchor;
};

struct RecordedSite {
    std::string api;
    std::string core;
    std::string pipe;
    std::vector<RecordedCall> calls;
};

struct RecordedFinding {
    std::string kind;
    machine::Severity severity;
    std::string kernel;
    std::string message;
    std::vector<RecordedSite> sites;
};

// Throws std::invalid_argument, saying what is wrong.
std::vector<RecordedFinding> parseFindings(std::string_view text);

}  // namespace belay::report
