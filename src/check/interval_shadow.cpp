#include "check/interval_shadow.h"

#include <unordered_map>

namespace belay::check {
namespace {

constexpr size_t kMaxUnsettled = 4096;

// Keeps the last of each set of equal shapes.
void dropRepeats(std::vector<std::pair<Shape, Stamp>>& accesses) {
    std::unordered_map<uint64_t, size_t> latestAt;
    size_t kept = accesses.size();
    for (size_t i = accesses.size(); i-- > 0;) {
        const Region& region = accesses[i].first.region();
        const auto [latest, isNew] = latestAt.try_emplace(region.address * 31 + accesses[i].first.hull().end, kept - 1);
        if (!isNew && sameBytes(accesses[latest->second].first.region(), region)) continue;
        if (--kept != i) accesses[kept] = std::move(accesses[i]);
    }
    accesses.erase(accesses.begin(), accesses.begin() + static_cast<ptrdiff_t>(kept));
}

}  // namespace

void IntervalShadow::add(const Shape& shape, const Stamp& stamp) {
    hull_ = {std::min(hull_.begin, shape.hull().begin), std::max(hull_.end, shape.hull().end)};
    newest_ = std::max(newest_, stamp.epoch);
    if (!unsettled_.empty() && unsettled_.back().second == stamp) {
        Shape& last = unsettled_.back().first;
        if (last.region().isOneRun() && shape.region().isOneRun() && last.hull().end == shape.hull().begin) {
            return last.extend(shape.region().run);
        }
    }
    unsettled_.emplace_back(shape, stamp);
    if (unsettled_.size() < kMaxUnsettled) return;
    dropRepeats(unsettled_);
    if (unsettled_.size() > kMaxUnsettled / 2) settle();
}

void IntervalShadow::absorb(IntervalShadow& other) {
    const auto take = [&](const Shape& shape, Stamp stamp) {
        stamp.epoch = kNeverKnown;
        add(shape, stamp);
    };
    for (const auto& [begin, interval] : other.intervals_) {
        take({runAt(Space::Global, begin, interval.end - begin), {begin, interval.end}}, interval.stamp);
    }
    for (const auto& [shape, stamp] : other.unsettled_) take(shape, stamp);
    other = {};
}

void IntervalShadow::settle() {
    for (const auto& access : unsettled_) {
        access.first.region().forEachRun([&](uint64_t at, uint64_t bytes) { assign(at, at + bytes, access.second); });
    }
    unsettled_.clear();
}

IntervalShadow::Intervals::iterator IntervalShadow::firstEndingAfter(uint64_t address) {
    if (intervals_.empty() || intervals_.rbegin()->second.end <= address) return intervals_.end();
    const auto next = intervals_.upper_bound(address);
    return next != intervals_.begin() && std::prev(next)->second.end > address ? std::prev(next) : next;
}

void IntervalShadow::assign(uint64_t begin, uint64_t end, const Stamp& stamp) {
    auto next = firstEndingAfter(begin);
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

void IntervalShadow::forEachOverlap(const Region& region, Span hull, Epoch known, const Visitor& visit) {
    if (newest_ <= known || !mayOverlap(hull)) return;
    settle();
    if (const auto first = firstEndingAfter(hull.begin); first == intervals_.end() || first->first >= hull.end) return;
    std::vector<std::pair<Stamp, Overlap>> found;
    region.forEachRun([&](uint64_t begin, uint64_t bytes) {
        const uint64_t end = begin + bytes;
        for (auto at = firstEndingAfter(begin); at != intervals_.end() && at->first < end; ++at) {
            const Stamp& stamp = at->second.stamp;
            if (stamp.epoch <= known) continue;
            auto same =
                std::find_if(found.begin(), found.end(), [&](const auto& f) { return f.first.site == stamp.site; });
            if (same == found.end()) same = found.insert(same, {stamp, {}});
            if (stamp.epoch > same->first.epoch) same->first = stamp;
            same->second.add(std::max(begin, at->first), std::min(end, at->second.end));
        }
    });
    for (const auto& [stamp, overlap] : found) visit(stamp, overlap);
}

}  // namespace belay::check
