#include "check/shape.h"

namespace belay::check {
namespace {

// In address order, none touching another.
void sortedRuns(const Region& region, std::vector<Span>& runs) {
    runs.clear();
    region.forEachRun([&](uint64_t address, uint64_t bytes) { runs.push_back({address, address + bytes}); });
    const auto byBegin = [](const Span& a, const Span& b) { return a.begin < b.begin; };
    if (!std::is_sorted(runs.begin(), runs.end(), byBegin)) std::sort(runs.begin(), runs.end(), byBegin);
    size_t kept = 0;
    for (const Span& run : runs) {
        if (kept > 0 && run.begin <= runs[kept - 1].end) {
            runs[kept - 1].end = std::max(runs[kept - 1].end, run.end);
        } else {
            runs[kept++] = run;
        }
    }
    runs.resize(kept);
}

// Columns side by side in rows of one pitch, which is how kernels interleave most accesses.
bool areSideBySide(const Region& a, const Region& b) {
    if (a.rank != 1 || b.rank != 1 || a.offsets != nullptr || b.offsets != nullptr) return false;
    const int64_t pitch = a.axes[0].stride;
    if (pitch <= 0 || pitch != b.axes[0].stride) return false;
    const auto distance = static_cast<uint64_t>((static_cast<int64_t>(b.address - a.address) % pitch + pitch) % pitch);
    return distance >= a.run && distance + b.run <= static_cast<uint64_t>(pitch);
}

bool touches(const Region& region, Span span) {
    bool found = false;
    region.forEachRun([&](uint64_t address, uint64_t bytes) { found |= span.overlaps({address, address + bytes}); });
    return found;
}

}  // namespace

bool Shape::sameLayout(const Region& a, const Region& b) {
    if (a.address != b.address || a.run != b.run) return false;
    if (a.rank != b.rank || a.masked != b.masked || (a.offsets == nullptr) != (b.offsets == nullptr)) return false;
    for (int i = 0; i < a.rank; ++i) {
        if (a.axes[i].count != b.axes[i].count || a.axes[i].stride != b.axes[i].stride) return false;
    }
    if (a.masked && (bitsOf(a.type) != bitsOf(b.type) || a.mask != b.mask || a.lastMask != b.lastMask)) return false;
    return a.offsets == nullptr ||
           std::equal(a.offsets, a.offsets + a.offsetCount, b.offsets, b.offsets + b.offsetCount);
}

Overlap overlapOf(const Region& a, const Region& b) {
    Overlap overlap;
    if (a.isOneRun() && b.isOneRun()) {
        if (a.hull().overlaps(b.hull()))
            overlap.add(std::max(a.address, b.address), std::min(a.hull().end, b.hull().end));
        return overlap;
    }
    if (areSideBySide(a, b)) return overlap;
    if (a.isOneRun() != b.isOneRun() && !touches(a.isOneRun() ? b : a, (a.isOneRun() ? a : b).hull())) return overlap;
    static thread_local std::vector<Span> left;
    static thread_local std::vector<Span> right;
    sortedRuns(a, left);
    sortedRuns(b, right);
    for (auto l = left.begin(), r = right.begin(); l != left.end() && r != right.end();) {
        if (l->overlaps(*r)) overlap.add(std::max(l->begin, r->begin), std::min(l->end, r->end));
        ++(l->end < r->end ? l : r);
    }
    return overlap;
}

Region runAt(Space space, uint64_t address, uint64_t bytes) {
    Region region{};
    region.space = space;
    region.address = address;
    region.run = bytes;
    return region;
}

std::shared_ptr<const Shape::Layout> Shape::keep(const Region& region) {
    const auto layout = std::make_shared<Layout>(Layout{region, {}});
    if (region.offsets != nullptr) {
        layout->offsets.assign(region.offsets, region.offsets + region.offsetCount);
        layout->region.offsets = layout->offsets.data();
    }
    return layout;
}

}  // namespace belay::check
