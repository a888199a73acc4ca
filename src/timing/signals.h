// The points at which cores hand over to each other, numbered from 1.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "timing/profile.h"

namespace belay::timing {

class Signals {
public:
    // While recording, from any thread. Whoever receives the new signal also waits for `earlier`, unless that is 0.
    uint32_t add(uint32_t earlier) {
        const std::lock_guard lock(mutex_);
        signals_.push_back({.earlier = earlier});
        return static_cast<uint32_t>(signals_.size());
    }

    // The rest is for the replay. Returns the cores that may now move.
    std::vector<uint32_t> fire(uint32_t id, const Arrow::End& source) {
        Signal& signal = signals_[id - 1];
        signal.source = source;
        return std::move(signal.waiters);
    }

    // The last of the signal and those before it. If one has not fired, `core` is returned when it does.
    std::optional<Arrow::End> arrival(uint32_t id, uint32_t core) {
        Signal& last = signals_[id - 1];
        Signal* missing = last.source ? nullptr : &last;
        while (missing == nullptr && last.earlier != 0) {
            Signal& before = signals_[last.earlier - 1];
            if (!before.source) {
                missing = &before;
            } else {
                if (isLater(*before.source, *last.source)) last.source = before.source;
                last.earlier = before.earlier;
            }
        }
        if (missing == nullptr) return last.source;
        if (missing->waiters.empty() || missing->waiters.back() != core) missing->waiters.push_back(core);
        return std::nullopt;
    }

private:
    struct Signal {
        uint32_t earlier;
        std::optional<Arrow::End> source = {};
        std::vector<uint32_t> waiters = {};
    };

    static bool isLater(const Arrow::End& a, const Arrow::End& b) {
        return a.time != b.time ? a.time > b.time : a.core > b.core;
    }

    std::mutex mutex_;
    std::vector<Signal> signals_;
};

}  // namespace belay::timing
