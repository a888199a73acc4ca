// The points at which cores hand over to each other, numbered from 1.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "timing/profile.h"

namespace belay::timing {

// While recording, from any thread.
class SignalList {
public:
    // Whoever receives the new signal also waits for `earlier`, unless that is 0.
    uint32_t add(uint32_t earlier) {
        const std::lock_guard lock(mutex_);
        return append(earlier);
    }

    // Cores also signal through global memory, where a look at a line waits for the writes that came before it.
    uint32_t addAt(uint64_t line, const void* writer) {
        const std::lock_guard lock(mutex_);
        Written& written = lines_[line];
        if (written.signal != 0 && written.writer != writer) written.isShared = true;
        written.writer = writer;
        hasLines_.store(true, std::memory_order_release);
        return written.signal = append(written.signal);
    }
    bool hasLines() const { return hasLines_.load(std::memory_order_acquire); }
    // 0 if no other core has written there.
    uint32_t latestAt(uint64_t line, const void* reader) {
        const std::lock_guard lock(mutex_);
        const auto found = lines_.find(line);
        return found != lines_.end() && (found->second.isShared || found->second.writer != reader)
                   ? found->second.signal
                   : 0;
    }

    const std::vector<uint32_t>& earlier() const { return earlier_; }

private:
    struct Written {
        uint32_t signal;
        bool isShared;
        const void* writer;
    };

    uint32_t append(uint32_t earlier) {
        earlier_.push_back(earlier);
        return static_cast<uint32_t>(earlier_.size());
    }

    std::mutex mutex_;
    std::vector<uint32_t> earlier_;
    std::unordered_map<uint64_t, Written> lines_;
    std::atomic<bool> hasLines_ = false;
};

// In one replay.
class Signals {
public:
    explicit Signals(const SignalList& list) {
        signals_.reserve(list.earlier().size());
        for (const uint32_t earlier : list.earlier()) signals_.push_back({.earlier = earlier});
    }

    // Returns the cores that may now move.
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

    std::vector<Signal> signals_;
};

}  // namespace belay::timing
