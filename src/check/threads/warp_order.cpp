#include "check/threads/warp_order.h"

#include <algorithm>

namespace belay::check {
namespace {

// One of the two, if it holds the other.
std::shared_ptr<const WarpClock> joined(const std::shared_ptr<const WarpClock>& a,
                                        const std::shared_ptr<const WarpClock>& b) {
    if (!a || !b || a == b) return a ? a : b;
    WarpClock both;
    std::ranges::transform(*a, *b, both.begin(), [](ThreadTime x, ThreadTime y) { return std::max(x, y); });
    return both == *a ? a : both == *b ? b : std::make_shared<const WarpClock>(both);
}

template <typename History>
auto firstAfter(const History& history, ThreadTime time) {
    return std::ranges::upper_bound(history, time, {}, [](const auto& entry) { return entry.first; });
}

}  // namespace

WarpOrder::Warp& WarpOrder::warpAt(uint32_t warp) {
    if (warp >= warps_.size()) warps_.resize(warp + 1);
    return warps_[warp];
}

void WarpOrder::step(uint32_t warp, uint32_t lanes) { warpAt(warp).steps.emplace_back(++now_, lanes); }

const WarpClock& WarpOrder::fence(uint32_t warp) {
    Warp& own = warpAt(warp);
    // Each lane tells of the fence that they pass together.
    if (!own.fences.empty() && own.fences.back() == now_) return *own.fenced;
    WarpClock covered = own.learned.empty() ? WarpClock{} : *own.learned.back().second;
    covered[warp] = now_;
    own.fences.push_back(now_);
    return *(own.fenced = std::make_shared<const WarpClock>(covered));
}

void WarpOrder::release(uint32_t warp, uint64_t address) {
    if (const Shared& fenced = warpAt(warp).fenced) {
        Shared& signal = signals_[address];
        signal = joined(signal, fenced);
    }
}

void WarpOrder::acquire(uint32_t warp, uint64_t address) {
    const auto signal = signals_.find(address);
    if (signal == signals_.end()) return;
    auto& learned = warpAt(warp).learned;
    const Shared known = learned.empty() ? nullptr : learned.back().second;
    if (Shared all = joined(known, signal->second); all != known) learned.emplace_back(++now_, std::move(all));
}

void WarpOrder::clear() {
    now_ = 0;
    warps_.clear();
    if (!signals_.empty()) signals_ = {};
}

bool WarpOrder::isOrdered(Moment earlier, bool isSignal, Moment later) const {
    const uint32_t from = earlier.thread / kWarpSize;
    const uint32_t to = later.thread / kWarpSize;
    if (std::max(from, to) >= warps_.size()) return false;
    if (from == to) {
        const uint32_t both = 1U << earlier.thread % kWarpSize | 1U << later.thread % kWarpSize;
        const auto& steps = warps_[to].steps;
        const auto holdsBoth = [&](const auto& step) { return (step.second & both) == both; };
        if (std::any_of(firstAfter(steps, earlier.time), firstAfter(steps, later.time), holdsBoth)) return true;
    }
    const auto& learned = warps_[to].learned;
    const auto next = firstAfter(learned, later.time);
    if (next == learned.begin()) return false;
    const ThreadTime known = (*std::prev(next)->second)[from];
    const auto& fences = warps_[from].fences;
    const auto fence = std::ranges::upper_bound(fences, earlier.time);
    return known > earlier.time || (isSignal && fence != fences.begin() && known >= *std::prev(fence));
}

}  // namespace belay::check
