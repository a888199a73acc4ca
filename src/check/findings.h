// Collects findings and counts their repeats. Words are put together only the first time.
#pragma once

#include <map>
#include <tuple>

#include "check/shape.h"
#include "machine/core.h"
#include "machine/debugger.h"

namespace belay::check {

using machine::CallSite;
using machine::Finding;
using machine::Kind;
using machine::Severity;
using machine::Site;

CoreId idOf(const machine::Core& core);
std::string coreName(CoreId core);
Site siteOf(const Stamp& stamp, std::string note);

// Where the accessed bytes lie.
struct Place {
    Space space;
    uint64_t base;  // what byte ranges are counted from
    CallSite allocatedAt;
    const char* tensor = nullptr;  // as in an Allocation

    static Place of(const machine::Allocation& allocation) {
        return {Space::Global, allocation.begin, allocation.site, allocation.tensor};
    }
    static Place of(const machine::Operand& onChip) { return {onChip.space, 0, onChip.owner.site}; }

    // "bytes 0 to 1023 of UB"
    std::string describe(Span bytes) const;
    // "aclrtMalloc does not clear memory"
    const char* whyUndefined() const;
    void addAllocationSite(Finding& finding) const;
};

class Findings {
public:
    // `describe` returns the Finding. A finding of higher severity replaces one between the same sites,
    // unless their variants differ.
    template <typename Describe>
    void add(Kind kind, Severity severity, CallSite site, CallSite other, CoreId core, Describe&& describe,
             uint64_t repeats = 1, uint64_t variant = 0) {
        ++added_;
        Entry& entry = entries_[{kind, std::min(site, other), std::max(site, other), variant}];
        const uint64_t count = entry.count + repeats;
        if (entry.count == 0 || std::tie(severity, core) < std::tie(entry.finding.severity, entry.core)) {
            entry = {describe(), core};
            entry.finding.kind = kind;
            entry.finding.severity = severity;
            machine::showToDebugger(entry.finding);
        }
        entry.count = count;
    }

    uint64_t added() const { return added_; }
    bool empty() const { return entries_.empty(); }
    void merge(Findings& other);
    // Errors first, then in the order of their sites.
    std::vector<Finding> take(const char* kernel);

private:
    struct Entry {
        Finding finding = {};
        CoreId core = 0;  // the lowest is the one shown, whichever thread came first
        uint64_t count = 0;
    };

    std::map<std::tuple<Kind, CallSite, CallSite, uint64_t>, Entry> entries_;
    uint64_t added_ = 0;
};

// A reservation that had no room needs no warning beside the finding about its use, which names it.
void dropWarningsOf(const Finding& use, std::vector<Finding>& findings);

}  // namespace belay::check
