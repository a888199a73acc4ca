// Tells apart the chains of calls that lead to one call site, so that a function's callers get a finding each.
#pragma once

#include <map>
#include <vector>

#include "machine/finding.h"

namespace belay::check {

// For one core. A race may repeat millions of times, so each chain is unwound once and then recognised on the stack.
class CallChains {
public:
    // A number for the calls in progress from `site` outward. It is the same on every core.
    uint64_t idOf(machine::CallSite site);

private:
    struct Frame {
        const machine::CallSite* slot;  // null where the processor keeps the return address elsewhere
        machine::CallSite returnAddress;
    };
    using Chain = std::vector<Frame>;

    static Chain unwindFrom(machine::CallSite site);

    // By site and depth of the stack, at which every slot of the chain is in a live frame.
    std::map<std::pair<machine::CallSite, const void*>, std::vector<Chain>> known_;
};

}  // namespace belay::check
