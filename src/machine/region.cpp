#include "machine/region.h"

#include <algorithm>

namespace belay::machine {
namespace {

constexpr uint64_t kTop = ~uint64_t{0};

// Only the first and last two repeats can hold an extreme, because addresses are linear in the repeat.
Span maskedHull(const Region& region) {
    Span hull{kTop, 0};
    const uint64_t last = region.axes[1].count - 1;
    for (const uint64_t repeat : {uint64_t{0}, last > 0 ? last - 1 : 0, last}) {
        region.forEachRunOfRepeat(repeat, [&](uint64_t address, uint64_t bytes) {
            hull = {std::min(hull.begin, address), std::max(hull.end, address + bytes)};
        });
    }
    return hull.end == 0 ? Span{region.address, region.address} : hull;
}

}  // namespace

Span Region::hull() const {
    if (run == 0) return {address, address};
    if (masked) return maskedHull(*this);
    Span hull{address, 0};
    bool overflow = __builtin_add_overflow(address, run, &hull.end);
    if (offsets != nullptr) {
        uint32_t lowest = offsets[0];
        uint32_t highest = offsets[0];
        for (uint32_t i = 0; i < offsetCount; ++i) {
            lowest = std::min(lowest, offsets[i]);
            highest = std::max(highest, offsets[i]);
        }
        hull = {hull.begin + lowest, hull.end + highest};
    }
    for (int i = 0; i < rank; ++i) {
        int64_t reach = 0;
        overflow |= __builtin_mul_overflow(axes[i].count - 1, axes[i].stride, &reach);
        uint64_t& edge = reach < 0 ? hull.begin : hull.end;
        overflow |= __builtin_add_overflow(edge, reach, &edge);
    }
    return overflow ? Span{address, kTop} : hull;
}

uint64_t Region::bytes() const {
    if (run == 0) return 0;
    if (masked) return bytesOf(type, mask.count()) * (axes[1].count - 1) + bytesOf(type, lastMask.count());
    uint64_t total = offsets != nullptr ? run * offsetCount : run;
    for (int i = 0; i < rank; ++i) total *= axes[i].count;
    return total;
}

}  // namespace belay::machine
