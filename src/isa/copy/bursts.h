// What every kind of copy shares: the paths between memories, and the loops around a burst.
#pragma once

#include "isa/control.h"

namespace belay::isa {

inline constexpr int64_t kMaxBursts = 4095;

// The lowest `bytes` bytes, as often as fit.
constexpr uint64_t repeatedBits(uint64_t bits, uint64_t bytes) {
    for (uint64_t width = bytes * 8; width < 64; width *= 2) {
        bits &= (uint64_t{1} << width) - 1;
        bits |= bits << width;
    }
    return bits;
}

// A path that the chip can copy along.
struct Route {
    Space from;
    Space to;
    CoreKind kind;
    Pipe pipe;
    chip::PerArch<uint8_t> unit;  // bytes in one unit of blockLen and dstGap; 0 where the chip lacks the path
};

// Faults unless the chip has the path. Null if this core leaves the copy to the other kind.
const Route* routeFor(Core& core, const Operand& dst, const Operand& src);

// `bytes` contiguous bytes of the source, repeated by up to three loops, innermost first.
struct Bursts {
    uint64_t bytes = 0;
    Loop loops[3] = {};

    // Calls visit(to, from) at the start of each burst.
    template <typename Visit>
    void forEach(std::byte* to, const std::byte* from, Visit&& visit) const {
        const auto [inner, middle, outer] = loops;
        for (int64_t k = 0; k < static_cast<int64_t>(outer.count); ++k) {
            for (int64_t j = 0; j < static_cast<int64_t>(middle.count); ++j) {
                std::byte* const toRow = to + k * outer.dstStride + j * middle.dstStride;
                const std::byte* const fromRow = from + k * outer.srcStride + j * middle.srcStride;
                for (int64_t i = 0; i < static_cast<int64_t>(inner.count); ++i) {
                    visit(toRow + i * inner.dstStride, fromRow + i * inner.srcStride);
                }
            }
        }
    }

    bool empty() const { return bytes == 0 || loops[0].count == 0 || loops[1].count == 0 || loops[2].count == 0; }

    // Adds dst and src as the instruction's first two regions. Each burst writes `written` bytes.
    void describe(Instruction& instruction, const Operand& dst, const Operand& src, Access access,
                  uint64_t written) const;
    // Takes the two outer loops from SetLoopModePara, on the paths that it governs.
    void addLoopMode(Core& core, const Route& route);
};

// These issue a copy that keeps its bytes as they are, under the atomic mode if it writes global memory.
void issueRun(Core& core, const Route& route, const Operand& dst, const Operand& src, uint64_t bytes);
void issueBursts(Core& core, const Route& route, const Operand& dst, const Operand& src, const Bursts& bursts);

}  // namespace belay::isa
