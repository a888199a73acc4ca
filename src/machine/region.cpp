#include "machine/region.h"

#include <algorithm>

namespace belay::machine {
namespace {

constexpr uint64_t kTop = ~uint64_t{0};

// Only the first and last two repeats can hold an extreme, because addresses are linear in the repeat.
Span maskedHull(const Region& region) {
    Span hull{kTop, 0};
    const uint64_t last = region.axes[1].count - 1;
    const bool lanesAscend =
        region.axes[0].stride >= static_cast<int64_t>(region.run) && std::has_single_bit(region.run);
    const auto offsetOfLane = [&](uint32_t lane) {
        const uint64_t byte = lane * bitsOf(region.type) / 8;
        return (byte >> std::countr_zero(region.run)) * region.axes[0].stride + (byte & (region.run - 1));
    };
    for (const uint64_t repeat : {uint64_t{0}, last > 0 ? last - 1 : 0, last}) {
        const auto include = [&](uint64_t address, uint64_t bytes) {
            hull = {std::min(hull.begin, address), std::max(hull.end, address + bytes)};
        };
        const LaneMask& mask = repeat == last ? region.lastMask : region.mask;
        if (!lanesAscend) {
            region.forEachRunOfRepeat(repeat, include);
        } else if (mask.end() != 0) {
            const uint64_t first = offsetOfLane(mask.begin());
            include(region.address + repeat * region.axes[1].stride + first,
                    offsetOfLane(mask.end() - 1) + bytesOf(region.type) - first);
        }
    }
    return hull.end == 0 ? Span{region.address, region.address} : hull;
}

}  // namespace

Region& Region::scatteredAt(const uint32_t* list, uint32_t count) {
    uint32_t lowest = UINT32_MAX;
    uint32_t highest = 0;
    for (uint32_t i = 0; i < count; ++i) {
        lowest = std::min(lowest, list[i]);
        highest = std::max(highest, list[i]);
    }
    offsets = list;
    offsetCount = count;
    lowestOffset = lowest;
    highestOffset = highest;
    if (count == 0) run = 0;
    return *this;
}

Span Region::hullInFull() const {
    if (run == 0) return {address, address};
    if (masked) return maskedHull(*this);
    Span hull{address, 0};
    bool overflow = __builtin_add_overflow(address, run, &hull.end);
    if (offsets != nullptr) hull = {hull.begin + lowestOffset, hull.end + highestOffset};
    for (int i = 0; i < rank; ++i) {
        int64_t reach = 0;
        overflow |= __builtin_mul_overflow(axes[i].count - 1, axes[i].stride, &reach);
        uint64_t& edge = reach < 0 ? hull.begin : hull.end;
        overflow |= __builtin_add_overflow(edge, reach, &edge);
    }
    return overflow ? Span{address, kTop} : hull;
}

uint64_t Region::bytesInFull() const {
    if (run == 0) return 0;
    if (masked) return bytesOf(type, mask.count()) * (axes[1].count - 1) + bytesOf(type, lastMask.count());
    uint64_t total = offsets != nullptr ? run * offsetCount : run;
    for (int i = 0; i < rank; ++i) total *= axes[i].count;
    return total;
}

}  // namespace belay::machine
