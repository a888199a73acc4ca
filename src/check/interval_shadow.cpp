#include "check/interval_shadow.h"

#include <unordered_map>

namespace belay::check {
namespace {

constexpr size_t kMaxUnsettled = 4096;
constexpr size_t kMostCompared = 64;

// Keeps the last of each set of equal shapes.
void dropRepeats(std::vector<std::pair<Shape, Stamp>>& accesses) {
    std::unordered_map<uint64_t, size_t> latestAt;
    size_t kept = accesses.size();
    for (size_t i = accesses.size(); i-- > 0;) {
        const Shape& shape = accesses[i].first;
        const auto [latest, isNew] = latestAt.try_emplace(shape.hull().begin * 31 + shape.hull().end, kept - 1);
        if (!isNew && accesses[latest->second].first.matches(shape.region(), shape.hull())) continue;
        if (--kept != i) accesses[kept] = std::move(accesses[i]);
    }
    accesses.erase(accesses.begin(), accesses.begin() + static_cast<ptrdiff_t>(kept));
}

}  // namespace

void IntervalShadow::add(const Shape& shape, const Stamp& stamp) {
    hull_ = {std::min(hull_.begin, shape.hull().begin), std::max(hull_.end, shape.hull().end)};
    newest_ = std::max(newest_, stamp.epoch);
    const bool continues = !unsettled_.empty() && unsettled_.back().second == stamp;
    if (continues && unsettled_.back().first.extend(shape.isOneRun(), shape.hull())) return;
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
        take(Shape({begin, interval.end}), interval.stamp);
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
    const auto touches = [&](const auto& access) {
        return access.first.hull().overlaps(hull) && overlapOf(access.first.region(), region).bytes > 0;
    };
    // The tiles of a matrix have many runs each, and hardly ever meet.
    if (region.isOneRun() || unsettled_.size() > kMostCompared || std::ranges::any_of(unsettled_, touches)) settle();
    if (const auto first = firstEndingAfter(hull.begin); first == intervals_.end() || first->first >= hull.end) return;
    std::map<std::pair<CoreId, machine::CallSite>, std::pair<Stamp, Overlap>> found;
    region.forEachRun([&](uint64_t begin, uint64_t bytes) {
        const uint64_t end = begin + bytes;
        for (auto at = firstEndingAfter(begin); at != intervals_.end() && at->first < end; ++at) {
            const Stamp& stamp = at->second.stamp;
            if (stamp.epoch <= known) continue;
            auto& [newest, overlap] = found[{stamp.core, stamp.site}];
            if (stamp.epoch > newest.epoch) newest = stamp;
            overlap.add(std::max(begin, at->first), std::min(end, at->second.end));
        }
    });
    for (const auto& [who, access] : found) visit(access.first, access.second);
}

}  // namespace belay::check
