#include "check/stamp_map.h"

#include <algorithm>

namespace belay::check {
namespace {

template <typename Intervals>
auto firstEndingAfter(Intervals& intervals, uint64_t address) {
    if (intervals.empty() || intervals.rbegin()->second.end <= address) return intervals.end();
    const auto next = intervals.upper_bound(address);
    return next != intervals.begin() && std::prev(next)->second.end > address ? std::prev(next) : next;
}

}  // namespace

void StampMap::assign(Span bytes, const Stamp& stamp) {
    const auto [begin, end] = bytes;
    auto next = firstEndingAfter(intervals_, begin);
    if (next != intervals_.end() && next->first == begin && next->second.end == end) {
        next->second.stamp = stamp;
        return;
    }
    while (next != intervals_.end() && next->first < end) {
        if (next->second.end > end) intervals_.emplace_hint(std::next(next), end, next->second);
        if (next->first < begin) {
            (next++)->second.end = begin;
        } else {
            next = intervals_.erase(next);
        }
    }
    if (next != intervals_.begin()) {
        if (Interval& before = std::prev(next)->second; before.end == begin && before.stamp == stamp) {
            before.end = end;
            return;
        }
    }
    intervals_.emplace_hint(next, begin, Interval{end, stamp});
}

bool StampMap::hasAny(Span bytes) const {
    const auto first = firstEndingAfter(intervals_, bytes.begin);
    return first != intervals_.end() && first->first < bytes.end;
}

void StampMap::forEachIn(Span bytes, const Visitor& visit) const {
    for (auto at = firstEndingAfter(intervals_, bytes.begin); at != intervals_.end() && at->first < bytes.end; ++at)
        visit({std::max(bytes.begin, at->first), std::min(bytes.end, at->second.end)}, at->second.stamp);
}

}  // namespace belay::check
