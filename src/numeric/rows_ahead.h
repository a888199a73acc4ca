#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "numeric/stream_copy.h"

namespace belay::numeric {

// Fetches the short rows of a wide matrix before a loop reaches them. The hardware does not follow such jumps.
template <bool forWriting>
class RowsAhead {
public:
    RowsAhead(const std::byte* first, int64_t pitch, uint64_t rowBytes, uint64_t rows)
        : next_(first), pitch_(pitch), rowBytes_(rowBytes) {
        if (rowBytes == 0 || rowBytes > kLongestRow || pitch < static_cast<int64_t>(rowBytes + kCacheLineBytes)) return;
        rows_ = rows;
        lead_ = std::max<uint64_t>(1, kLeadBytes / (rowBytes + kCacheLineBytes));
    }

    // Call before the rows below `end` are used.
    [[gnu::always_inline]] void fetchPast(uint64_t end) {
        for (; fetched_ < std::min(rows_, end + lead_); ++fetched_, next_ += pitch_) {
            const uint64_t skew = reinterpret_cast<uintptr_t>(next_) % kCacheLineBytes;
            for (uint64_t at = 0; at < skew + rowBytes_; at += kCacheLineBytes)
                __builtin_prefetch(next_ - skew + at, forWriting, 2);
        }
    }

private:
    static constexpr uint64_t kLongestRow = 2048;
    static constexpr uint64_t kLeadBytes = 4096;

    const std::byte* next_;
    int64_t pitch_;
    uint64_t rowBytes_;
    uint64_t rows_ = 0;
    uint64_t lead_ = 0;
    uint64_t fetched_ = 0;
};

}  // namespace belay::numeric
