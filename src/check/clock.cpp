#include "check/clock.h"

namespace belay::check {

RemoteClock::Pointer RemoteClock::of(CoreId core, const Epochs& epochs) {
    auto clock = std::make_shared<RemoteClock>();
    clock->cores_.emplace_back(core, epochs);
    return clock;
}

RemoteClock::Pointer RemoteClock::join(const Pointer& a, const Pointer& b) {
    if (!b || a == b || (a && a->saturated_)) return a;
    if (!a || b->saturated_) return b;
    auto joined = std::make_shared<RemoteClock>();
    joined->cores_.reserve(std::max(a->cores_.size(), b->cores_.size()) + 1);
    auto left = a->cores_.begin();
    for (const auto& right : b->cores_) {
        while (left != a->cores_.end() && left->first < right.first) joined->cores_.push_back(*left++);
        joined->cores_.push_back(right);
        if (left != a->cores_.end() && left->first == right.first)
            raiseTo(joined->cores_.back().second, (left++)->second);
    }
    joined->cores_.insert(joined->cores_.end(), left, a->cores_.end());
    // Returning an operand keeps pointers equal, which is what makes later joins free.
    if (joined->cores_ == b->cores_) return b;
    if (joined->cores_ == a->cores_) return a;
    if (joined->cores_.size() > kMaxCores) {
        joined->cores_.clear();
        joined->saturated_ = true;
    }
    return joined;
}

const Epochs* RemoteClock::find(CoreId core) const {
    const auto found =
        std::partition_point(cores_.begin(), cores_.end(), [&](const auto& e) { return e.first < core; });
    return found != cores_.end() && found->first == core ? &found->second : nullptr;
}

bool RemoteClock::knows(const RemoteClock* clock, CoreId core, Lane lane, Epoch epoch) {
    if (clock == nullptr) return false;
    const Epochs* epochs = clock->find(core);
    return clock->saturated_ || (epochs != nullptr && epoch <= (*epochs)[lane]);
}

}  // namespace belay::check
