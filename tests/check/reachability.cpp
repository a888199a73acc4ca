#include "reachability.h"

#include <map>
#include <utility>

namespace belay::test {
namespace {

using machine::Pipe;
using machine::Role;
using Graph = std::vector<std::vector<size_t>>;

size_t issueOf(size_t step) { return 3 * step; }
size_t startOf(size_t step) { return 3 * step + 1; }
size_t endOf(size_t step) { return 3 * step + 2; }

bool writesAny(const Step& step) {
    for (const Step::Touch& touch : step.touches) {
        if (touch.writes) return true;
    }
    return false;
}

Graph graphOf(const std::vector<Step>& steps) {
    Graph edges(3 * steps.size() + 1);
    std::map<std::tuple<Pipe, Pipe, int>, std::vector<size_t>> sets, waits;
    for (size_t i = 0; i < steps.size(); ++i) {
        const Step& step = steps[i];
        edges[issueOf(i)] = {startOf(i), issueOf(i + 1)};
        edges[startOf(i)].push_back(endOf(i));
        for (size_t earlier = 0; earlier < i; ++earlier) {
            if (steps[earlier].pipe != step.pipe && step.pipe != Pipe::All) continue;
            edges[startOf(earlier)].push_back(startOf(i));
            if (step.role == Role::Barrier) edges[endOf(earlier)].push_back(startOf(i));
            if (step.role == Role::Raise) edges[endOf(earlier)].push_back(endOf(i));
        }
        const bool holdsScalarUnit = step.pipe == Pipe::S && step.role != Role::Raise && !writesAny(step);
        if (holdsScalarUnit || step.pipe == Pipe::All) edges[endOf(i)].push_back(issueOf(i + 1));
        const auto key = std::tuple(step.flag.source, step.flag.destination, int{step.flag.id});
        if (step.role == Role::Raise) sets[key].push_back(i);
        if (step.role == Role::Await) waits[key].push_back(i);
    }
    for (const auto& [key, list] : waits) {
        for (size_t n = 0; n < list.size(); ++n) edges[endOf(sets[key].at(n))].push_back(startOf(list[n]));
    }
    return edges;
}

std::vector<char> reachableFrom(const Graph& edges, size_t node) {
    std::vector<char> seen(edges.size());
    for (std::vector<size_t> open{node}; !open.empty();) {
        const size_t from = open.back();
        open.pop_back();
        for (const size_t to : edges[from]) {
            if (!std::exchange(seen[to], true)) open.push_back(to);
        }
    }
    return seen;
}

bool conflict(const Step& a, const Step& b) {
    if (a.pipe == b.pipe && (a.pipe == Pipe::S || a.orderedOnPipe)) return false;
    for (const Step::Touch& x : a.touches) {
        for (const Step::Touch& y : b.touches) {
            if (x.space != y.space || !(x.writes || y.writes)) continue;
            for (const machine::Span& p : x.runs) {
                for (const machine::Span& q : y.runs) {
                    if (p.begin < q.end && q.begin < p.end) return true;
                }
            }
        }
    }
    return false;
}

}  // namespace

std::map<size_t, std::set<size_t>> racingSteps(const std::vector<Step>& steps) {
    const Graph edges = graphOf(steps);
    std::vector<std::vector<char>> after(steps.size());
    std::map<size_t, std::set<size_t>> racing;
    for (size_t b = 0; b < steps.size(); ++b) {
        if (steps[b].touches.empty()) continue;
        after[b] = reachableFrom(edges, endOf(b));
        for (size_t a = 0; a < b; ++a) {
            if (!after[a].empty() && !after[a][startOf(b)] && !after[b][startOf(a)] && conflict(steps[a], steps[b]))
                racing[b].insert(a);
        }
    }
    return racing;
}

}  // namespace belay::test
