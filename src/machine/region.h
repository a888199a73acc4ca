// The bytes that one operand of an instruction touches, exactly.
#pragma once

#include <bit>
#include <cassert>
#include <cstdint>

#include "belay/operand.h"
#include "chip/chip.h"

namespace belay::machine {

using chip::kBlockBytes;
using chip::kBlocksPerRepeat;
using chip::kRepeatBytes;
using device::Operand;
using device::Placement;

enum class Access : uint8_t {
    Read,
    Write,
    Update,     // read, then written
    Atomic,     // an update that other atomics do not disturb
    Reference,  // handed to scalar code, which may read or write it
};

constexpr bool writes(Access access) { return access != Access::Read; }

struct Axis {
    uint64_t count;
    int64_t stride;  // bytes
};

inline constexpr uint32_t kMaxLanes = 128;

// One bit for each lane of a repeat.
struct LaneMask {
    uint64_t words[2];

    static constexpr LaneMask prefix(uint64_t lanes) {
        const auto word = [](uint64_t n) { return n >= 64 ? ~uint64_t{0} : (uint64_t{1} << n) - 1; };
        return {{word(lanes), word(lanes > 64 ? lanes - 64 : 0)}};
    }
    constexpr bool has(uint32_t lane) const { return ((words[lane / 64] >> (lane % 64)) & 1) != 0; }
    constexpr uint32_t count() const { return std::popcount(words[0]) + std::popcount(words[1]); }
    // One past the last lane that is on.
    constexpr uint32_t end() const { return words[1] != 0 ? 64 + std::bit_width(words[1]) : std::bit_width(words[0]); }
    // The first lane that is on, or 128.
    constexpr uint32_t begin() const {
        return words[0] != 0 ? std::countr_zero(words[0]) : 64 + std::countr_zero(words[1]);
    }
    constexpr bool isPrefix() const {
        return words[1] == 0 ? (words[0] & (words[0] + 1)) == 0 : ~words[0] == 0 && (words[1] & (words[1] + 1)) == 0;
    }
    constexpr LaneMask operator&(const LaneMask& other) const {
        return {{words[0] & other.words[0], words[1] & other.words[1]}};
    }
    constexpr bool operator==(const LaneMask&) const = default;

    // Calls visit(first, count) for each stretch of lanes that are on, cut at multiples of `group`.
    template <typename Visit>
    void forEachStretch(uint32_t group, Visit&& visit) const {
        for (uint32_t lane = 0, last = end(); lane < last;) {
            const uint32_t first = lane++;
            if (!has(first)) continue;
            while (lane < last && lane % group != 0 && has(lane)) ++lane;
            visit(first, lane - first);
        }
    }
};

struct Span {
    uint64_t begin;
    uint64_t end;

    constexpr bool overlaps(const Span& other) const { return begin < other.end && other.begin < end; }
};

// Runs of contiguous bytes, laid out by up to four axes. Their order is the order of the operand's elements.
struct Region : Operand {
    static constexpr int kMaxAxes = 4;

    const char* name;  // the parameter, such as "src0"
    uint64_t run;      // bytes; 0 makes the region empty
    Access access;
    uint8_t rank;
    bool masked;
    uint16_t alignment;
    uint32_t offsetCount;
    // When set, the runs are at these offsets, and the axes repeat the whole list.
    const uint32_t* offsets;
    uint32_t lowestOffset;
    uint32_t highestOffset;
    Axis axes[kMaxAxes];  // innermost first
    // When masked, axes[0] is the blocks of a repeat and axes[1] the repeats. The last repeat has its own mask.
    LaneMask mask;
    LaneMask lastMask;

    static Region of(const char* parameter, const Operand& operand, Access how, uint64_t runBytes) {
        return Region{}.become(parameter, operand, how, runBytes);
    }
    // One run. Writes only the members that this uses, since it happens for every operand.
    [[gnu::always_inline]] Region& become(const char* parameter, const Operand& operand, Access how,
                                          uint64_t runBytes) {
        static_cast<Operand&>(*this) = operand;
        name = parameter;
        run = runBytes;
        access = how;
        rank = 0;
        masked = false;
        alignment = static_cast<uint16_t>(chip::alignmentOf(operand.space));
        offsets = nullptr;
        return *this;
    }

    // Repeats everything described so far. Contiguous repeats become one longer run.
    Region& times(uint64_t count, int64_t stride) {
        if (count == 1) return *this;
        if (count == 0 || (rank == 0 && offsets == nullptr && stride == static_cast<int64_t>(run))) {
            if (__builtin_mul_overflow(run, count, &run)) run = ~uint64_t{0};
        } else {
            assert(rank < kMaxAxes);
            axes[rank++] = {count, stride};
        }
        return *this;
    }
    // For the operands whose rule differs from that of their buffer.
    Region& alignedTo(uint16_t bytes) {
        alignment = bytes;
        return *this;
    }
    // The list must stay valid until the instruction has run, so set it from Operation::resolve.
    Region& scatteredAt(const uint32_t* list, uint32_t count);

    bool isOneRun() const { return rank == 0 && offsets == nullptr; }

    // From the lowest byte to one past the highest. Anything that leaves the address space ends at its top.
    Span hull() const { return isOneRun() && address + run >= address ? Span{address, address + run} : hullInFull(); }
    // Bytes touched, those touched twice counted twice.
    uint64_t bytes() const { return isOneRun() ? run : bytesInFull(); }

    // Calls visit(address, bytes) for each run, in order.
    template <typename Visit>
    void forEachRun(Visit&& visit) const {
        if (run == 0) return;
        if (isOneRun()) return visit(address, run);
        if (masked) return forEachMaskedRun(visit);
        if (rank == 1 && offsets == nullptr) {
            const auto [count, stride] = axes[0];
            for (uint64_t i = 0, at = address, bytes = run; i < count; ++i, at += stride) visit(at, bytes);
            return;
        }
        Axis all[kMaxAxes] = {{1, 0}, {1, 0}, {1, 0}, {1, 0}};
        for (int i = 0; i < rank; ++i) all[i] = axes[i];
        for (uint64_t outer = 0; outer < all[3].count * all[2].count; ++outer) {
            uint64_t row = address + outer / all[2].count * all[3].stride + outer % all[2].count * all[2].stride;
            for (uint64_t j = 0; j < all[1].count; ++j, row += all[1].stride) {
                uint64_t at = row;
                for (uint64_t i = 0; i < all[0].count; ++i, at += all[0].stride) {
                    if (offsets == nullptr) {
                        visit(at, run);
                    } else {
                        for (uint32_t k = 0; k < offsetCount; ++k) visit(at + offsets[k], run);
                    }
                }
            }
        }
    }

    // Calls visit(address, bytes) for the active lanes of one repeat of a masked region.
    template <typename Visit>
    void forEachRunOfRepeat(uint64_t repeat, Visit&& visit) const {
        const uint32_t bits = bitsOf(type);
        const auto lanesPerBlock = static_cast<uint32_t>(run * 8 / bits);
        const uint64_t start = address + repeat * axes[1].stride;
        (repeat + 1 == axes[1].count ? lastMask : mask).forEachStretch(lanesPerBlock, [&](uint32_t first, uint32_t n) {
            const uint32_t inBlock = first % lanesPerBlock;
            const uint32_t firstByte = inBlock * bits / 8;
            visit(start + first / lanesPerBlock * axes[0].stride + firstByte, bytesOf(type, inBlock + n) - firstByte);
        });
    }

private:
    Span hullInFull() const;
    uint64_t bytesInFull() const;

    template <typename Visit>
    void forEachMaskedRun(Visit& visit) const {
        for (uint64_t repeat = 0; repeat < axes[1].count; ++repeat) forEachRunOfRepeat(repeat, visit);
    }
};

}  // namespace belay::machine
