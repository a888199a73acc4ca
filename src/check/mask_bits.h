// A byte of a comparison's result stands for eight lanes, and one undefined lane should not spoil the others.
#pragma once

#include "check/byte_set.h"
#include "check/shape.h"

namespace belay::check {

// Which bits of the undefined bytes of UB are undefined, where that is known. What it says of a defined byte is void.
class MaskBits {
public:
    bool mayHaveAny(Span bytes) const { return hull_.span.overlaps(bytes); }
    bool has(uint64_t address) const { return address < bits_.size() && bits_[address] != std::byte{0}; }
    std::byte undefinedBitsAt(uint64_t address) const { return has(address) ? bits_[address] : std::byte{0xFF}; }

    void set(uint64_t address, std::byte bits) {
        if (address >= bits_.size()) bits_.resize(2 * address + 1);
        bits_[address] = bits;
        hull_.add(address, address + 1);
    }
    void forget(Span bytes) {
        if (!mayHaveAny(bytes)) return;
        const uint64_t begin = std::max(bytes.begin, hull_.span.begin);
        const uint64_t end = std::min(bytes.end, hull_.span.end);
        std::memset(bits_.data() + begin, 0, end - begin);
        if (begin == hull_.span.begin && end == hull_.span.end) hull_ = {};
    }
    void forget(const Region& region) {
        if (hull_.bytes != 0)
            region.forEachRun([&](uint64_t begin, uint64_t bytes) { forget(Span{begin, begin + bytes}); });
    }

private:
    Overlap hull_;
    std::vector<std::byte> bits_;
};

}  // namespace belay::check
