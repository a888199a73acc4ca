// The ordering rules of one core as a graph, searched by brute force. It shares no code with the checker.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "isa/sync/flags.h"

namespace belay::test {

struct Step {
    struct Touch {
        Space space;
        bool writes;
        std::vector<machine::Span> runs;
    };

    machine::Role role;
    machine::Pipe pipe;
    machine::Flag flag = {};
    std::vector<Touch> touches = {};
    bool orderedOnPipe = false;  // a Mmad so large that the next may accumulate onto it without a barrier
};

// For each step that has any, the earlier ones that conflict with it and that no path orders. Steps are in the order
// of issue.
std::map<size_t, std::set<size_t>> racingSteps(const std::vector<Step>& steps);

}  // namespace belay::test
