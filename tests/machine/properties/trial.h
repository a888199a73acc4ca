// One launch of an entry, and the verdict on it.
#pragma once

#include <optional>
#include <string>

#include "machine/finding.h"
#include "support/device.h"
#include "wild.h"

namespace belay::test {

// Replaces `span` values in a row, from the `first` that the entry draws.
struct Mutation {
    uint32_t first;
    uint8_t span;
    uint8_t kind;
    uint64_t bits;
};

enum class Watch : uint8_t { Nothing, Checker, Timing, Both, TimingOnly, Audit, Count };

struct Trial {
    Entry entry;
    Arch arch;
    Watch watch = Watch::Nothing;
    uint32_t choices = 0;  // seeds the choices among valid calls, and the contents of memory
    std::vector<Mutation> mutations = {};
};

struct Verdict {
    std::optional<machine::Finding> fault;
    std::string defect;   // what Belay did wrong, if anything, and with which values
    std::string outcome;  // the fault, or else a digest of all memory
    std::string story;    // the entry and its values
    uint32_t draws = 0;
    bool mutated = false;
};

// A trial that hangs ends the process, with its values on standard error.
Verdict run(const Trial& trial);

}  // namespace belay::test
