// The lines that a cache holds, by address. The chip's replacement policy is not published; here they go in turn.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "machine/instruction.h"

namespace belay::check {

template <typename Line>
class CacheLines {
public:
    explicit CacheLines(size_t capacity) : capacity_(capacity) {}

    bool empty() const { return lines_.size() == holes_.size(); }

    Line* find(uint64_t address) {
        uint16_t slot = buckets_.empty() ? kNone : bucketOf(address);
        while (slot != kNone && addresses_[slot] != address) slot = next_[slot];
        return slot != kNone ? &lines_[slot] : nullptr;
    }
    // The line that has to go before another is loaded, or 0.
    uint64_t victim() { return holes_.empty() && lines_.size() == capacity_ ? addresses_[turn_++ % capacity_] : 0; }

    Line& load(uint64_t address, Line line) {
        if (buckets_.empty()) buckets_.assign(kBuckets, kNone);
        if (holes_.empty()) {
            holes_.push_back(static_cast<uint16_t>(lines_.size()));
            lines_.emplace_back();
            addresses_.emplace_back();
            next_.emplace_back();
        }
        const uint16_t slot = holes_.back();
        holes_.pop_back();
        addresses_[slot] = address;
        next_[slot] = std::exchange(bucketOf(address), slot);
        return lines_[slot] = std::move(line);
    }
    // The line must be there.
    Line drop(uint64_t address) {
        uint16_t* link = &bucketOf(address);
        while (addresses_[*link] != address) link = &next_[*link];
        const uint16_t slot = holes_.emplace_back(std::exchange(*link, next_[*link]));
        addresses_[slot] = 0;
        return std::move(lines_[slot]);
    }

    // The lines that start within the span, in order.
    std::vector<uint64_t> within(machine::Span span) const {
        std::vector<uint64_t> found;
        for (const uint64_t address : addresses_) {
            if (address - span.begin < span.end - span.begin && address != 0) found.push_back(address);
        }
        std::ranges::sort(found);
        return found;
    }

private:
    static constexpr uint16_t kNone = UINT16_MAX;
    static constexpr size_t kBuckets = 1021;

    uint16_t& bucketOf(uint64_t address) { return buckets_[address / machine::kCacheLineBytes % kBuckets]; }

    size_t capacity_;
    size_t turn_ = 0;
    std::vector<uint16_t> buckets_;
    // By slot.
    std::vector<Line> lines_;
    std::vector<uint64_t> addresses_;
    std::vector<uint16_t> next_;
    std::vector<uint16_t> holes_;
};

}  // namespace belay::check
