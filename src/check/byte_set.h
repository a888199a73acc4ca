// A set of the bytes of one on-chip buffer, one bit each.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "machine/region.h"

namespace belay::check {

// Bits [first, first + count) of a word, for a count from 1 to 64.
constexpr uint64_t bitRange(uint64_t first, uint64_t count) { return (~uint64_t{0} >> (64 - count)) << first; }

// Calls visit(word, bits) for each word that [begin, end) touches, until it returns true. The range is not empty.
template <typename Visit>
bool anyWord(uint64_t begin, uint64_t end, Visit&& visit) {
    const uint64_t first = begin / 64;
    const uint64_t last = (end - 1) / 64;
    if (first == last) return visit(first, bitRange(begin % 64, end - begin));
    if (visit(first, ~uint64_t{0} << (begin % 64))) return true;
    for (uint64_t word = first + 1; word < last; ++word) {
        if (visit(word, ~uint64_t{0})) return true;
    }
    return visit(last, bitRange(0, end - last * 64));
}

template <typename Visit>
void forEachBit(uint64_t bits, Visit&& visit) {
    for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

// Calls visit(first, count) for each stretch of bits that are set.
template <typename Visit>
void forEachStretch(uint64_t bits, Visit&& visit) {
    while (bits != 0) {
        const uint64_t first = std::countr_zero(bits);
        const uint64_t count = std::countr_one(bits >> first);
        visit(first, count);
        bits &= ~bitRange(first, count);
    }
}

// One bit for each of eight bytes.
constexpr uint64_t nonZeroBytes(uint64_t bytes) {
    constexpr uint64_t kLow = 0x7F7F7F7F7F7F7F7F;
    const uint64_t highBits = (((bytes & kLow) + kLow) | bytes) & ~kLow;
    return (highBits >> 7) * 0x0102040810204080 >> 56;
}

// It starts with every byte in it, and takes memory only as far as it has been asked about.
class ByteSet {
public:
    // Must cover every range that is passed in later.
    void cover(uint64_t end) {
        if (end <= covered_) return;
        summary_.resize((end + 4095) / 4096, ~uint64_t{0});
        words_.resize(summary_.size() * 64, ~uint64_t{0});
        covered_ = words_.size() * 64;
    }

    // False only if none of the 64-byte words around the range holds a member.
    [[gnu::always_inline]] bool mayHaveAny(machine::Span range) const {
        const uint64_t first = range.begin / 64;
        const uint64_t last = (range.end - 1) / 64;
        if ((first ^ last) >= 64) return mayHaveAnyOfLong(range);
        return summary_[first / 64] >> (first % 64) << (63 - (last - first)) != 0;
    }
    // The same for a range that need not have been covered.
    [[gnu::always_inline]] bool isFreeOf(machine::Span range) const {
        return range.end <= covered_ && !mayHaveAny(range);
    }
    bool hasAny(uint64_t begin, uint64_t end) const {
        return anyWord(begin, end, [&](uint64_t i, uint64_t bits) { return (words_[i] & bits) != 0; });
    }
    bool has(uint64_t byte) const { return ((words_[byte / 64] >> (byte % 64)) & 1) != 0; }

    void assign(uint64_t begin, uint64_t end, bool member) {
        anyWord(begin, end, [&](uint64_t i, uint64_t bits) {
            store(i, bits, member ? bits : 0);
            return false;
        });
    }

    // Up to 64 bits at a time, none across a word.
    uint64_t load(uint64_t word) const { return words_[word]; }
    void store(uint64_t word, uint64_t bits, uint64_t values) {
        if (((words_[word] ^ values) & bits) == 0) return;
        words_[word] = (words_[word] & ~bits) | (values & bits);
        const uint64_t flag = uint64_t{1} << (word % 64);
        summary_[word / 64] = words_[word] != 0 ? summary_[word / 64] | flag : summary_[word / 64] & ~flag;
    }

    // The same for the bits of one block.
    uint32_t loadBlock(uint64_t block) const {
        static_assert(std::endian::native == std::endian::little);
        uint32_t bits = 0;
        std::memcpy(&bits, reinterpret_cast<const char*>(words_.data()) + block * sizeof(bits), sizeof(bits));
        return bits;
    }
    void storeBlock(uint64_t block, uint32_t bits, uint32_t values) {
        if (((loadBlock(block) ^ values) & bits) == 0) return;
        store(block / 2, uint64_t{bits} << (block % 2 * 32), uint64_t{values} << (block % 2 * 32));
    }

private:
    bool mayHaveAnyOfLong(machine::Span range) const {
        return anyWord(range.begin / 64, (range.end + 63) / 64,
                       [&](uint64_t i, uint64_t bits) { return (summary_[i] & bits) != 0; });
    }

    uint64_t covered_ = 0;
    std::vector<uint64_t> words_;
    std::vector<uint64_t> summary_;  // one bit for each word that is not 0
};

}  // namespace belay::check
