// Small matrices are worked on one to a SIMD lane: element e of every matrix of a group forms one vector, its slot.
#pragma once

#include <cstdint>
#include <vector>

namespace belay::ops {

// The most matrices in a group, on any target.
inline constexpr int64_t kMaxLanes = 8;
inline constexpr int64_t kLineFloats = 16;

// Consecutive floats of a matrix, which one transpose in registers moves to or from their slots.
struct LaneChunk {
    int64_t offset;
    int32_t slots[kMaxLanes];
};

// Cuts `count` floats from `offset` on into chunks. Float i belongs in slotOf(i); where the count is no multiple of a
// chunk, the last chunk overlaps the one before. Fewer floats than a chunk are followed by ones that go to `spareSlot`.
template <typename SlotOf>
void appendChunks(std::vector<LaneChunk>& chunks, int64_t offset, int64_t count, int32_t spareSlot,
                  const SlotOf& slotOf) {
    for (int64_t next = 0; next < count; next += kMaxLanes) {
        const int64_t first = next + kMaxLanes > count && count >= kMaxLanes ? count - kMaxLanes : next;
        LaneChunk& chunk = chunks.emplace_back();
        chunk.offset = offset + first;
        for (int64_t i = 0; i < kMaxLanes; ++i) {
            chunk.slots[i] = first + i < count ? static_cast<int32_t>(slotOf(first + i)) : spareSlot;
        }
    }
}

// The offset of one float in each cache line that the chunks touch.
inline std::vector<int64_t> linesOf(const std::vector<LaneChunk>& chunks) {
    std::vector<int64_t> lines;
    for (const LaneChunk& chunk : chunks) {
        if (lines.empty() || chunk.offset / kLineFloats != lines.back() / kLineFloats) lines.push_back(chunk.offset);
    }
    return lines;
}

}  // namespace belay::ops
