// Small matrices are worked on one to a SIMD lane: element e of every matrix of a group forms one vector, its slot.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "numeric/host_cpu.h"

namespace belay::ops {

// A group has as many matrices as the host's vectors have floats, and this is the most on any target.
inline constexpr int64_t kMostHostLanes = 16;
// Targets whose vectors hold more floats than this can mask them, so a matrix this small is still moved in place.
inline constexpr int64_t kFewestInPlace = 8;
inline constexpr int64_t kLineFloats = 16;

// Consecutive floats of a matrix, which one transpose in registers moves to or from their slots.
struct LaneChunk {
    int64_t offset;
    int64_t floats;
    int32_t slots[kMostHostLanes];
};

// Cuts `count` floats from `offset` on into chunks. Float i belongs in slotOf(i); where the count is no multiple of a
// chunk, the last chunk overlaps the one before. Fewer floats than a chunk are followed by ones that go to `spareSlot`.
template <typename SlotOf>
void appendChunks(std::vector<LaneChunk>& chunks, int64_t offset, int64_t count, int32_t spareSlot,
                  const SlotOf& slotOf) {
    const int64_t lanes = numeric::vectorFloats();
    for (int64_t next = 0; next < count; next += lanes) {
        const int64_t first = std::max<int64_t>(0, std::min(next, count - lanes));
        LaneChunk& chunk = chunks.emplace_back();
        chunk.offset = offset + first;
        chunk.floats = std::min(count, lanes);
        for (int64_t i = 0; i < kMostHostLanes; ++i) {
            chunk.slots[i] = i < chunk.floats ? static_cast<int32_t>(slotOf(first + i)) : spareSlot;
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
